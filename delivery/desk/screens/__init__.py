"""The desk's own pages. Each is a thin caller of the functions that commands and jobs use too."""
