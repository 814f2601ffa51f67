from delivery.desk.admin import (  # noqa: F401 (each registers its models)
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
