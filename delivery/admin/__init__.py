from delivery.admin import accounts, audit, conversations, deliveries, receipts, users

__all__ = ["accounts", "audit", "conversations", "deliveries", "receipts", "users"]
