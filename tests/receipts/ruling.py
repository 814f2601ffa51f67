from tests.delivery.desk.staff import act, signed_in


def rule_on(conflict, upheld):
    """On the conflict's page in the desk."""
    act(signed_in("Approver"), conflict, "rule", upheld=upheld)
