"""How is it wired? Settings, URLs, workers and the console script."""
