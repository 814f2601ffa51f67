from receipts.admin import keys, policies

__all__ = ["keys", "policies"]
