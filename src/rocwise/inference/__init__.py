"""From a statistic and its variance to limits and p-values. docs/intervals.md has each formula."""
