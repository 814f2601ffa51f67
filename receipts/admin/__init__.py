from receipts.admin import policies

__all__ = ["policies"]
