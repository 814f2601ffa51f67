"""Language handling for English and Japanese, free of Django."""
