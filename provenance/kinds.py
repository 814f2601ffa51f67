from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Kind(TextChoices):
    OFFICIAL = "official", _("Official source")
    COMMUNITY = "community", _("Community experience")
    INTERNAL = "internal", _("Internal source")
    FAQ = "faq", _("Approved FAQ")


class Audience(TextChoices):
    CUSTOMER = "customer", _("Customers")
    INTERNAL = "internal", _("Staff only")


OFFICIAL_KINDS = frozenset({Kind.OFFICIAL, Kind.FAQ})
# Only a person's approval makes an FAQ, so no rule or flag can.
ASSIGNABLE_KINDS = (Kind.OFFICIAL, Kind.COMMUNITY, Kind.INTERNAL)


def visible_kinds(audience: str) -> frozenset[Kind]:
    return frozenset(Kind) if audience == Audience.INTERNAL else frozenset(Kind) - {Kind.INTERNAL}
