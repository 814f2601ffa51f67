from delivery.desk.admin import (
    accounts,
    audit,
    conversations,
    deliveries,
    events,
    faqs,
    policies,
    receipts,
    saved_questions,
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
    "policies",
    "receipts",
    "saved_questions",
    "suggestions",
    "users",
]
