"""A spec and a dataset to findings. Python, the command line and plans all come in here."""
