from receipts.admin import keys

__all__ = ["keys"]
