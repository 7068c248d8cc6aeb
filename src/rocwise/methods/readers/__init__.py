"""Multi-reader, multi-case studies, by Obuchowski and Rockette's method."""
