from delivery.desk.admin import (
    accounts,
    audit,
    conversations,
    deliveries,
    events,
    faqs,
    receipts,
    suggestions,
    users,
)

__all__ = [
    "accounts",
    "audit",
    "conversations",
    "deliveries",
    "events",
    "faqs",
    "receipts",
    "suggestions",
    "users",
]
