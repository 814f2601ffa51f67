from delivery.admin import accounts, audit, conversations, deliveries, faqs, receipts, suggestions, users

__all__ = ["accounts", "audit", "conversations", "deliveries", "faqs", "receipts", "suggestions", "users"]
