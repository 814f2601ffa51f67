"""A folder of documentation, as the tool that builds it sees it. None of the folder's code is run."""
