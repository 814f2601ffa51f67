"""The side bar: screens grouped by the work they serve, not by the package that holds them."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

_ORDER = ["conversation", "attempt", "conflictrecord", "receipt", "source", "faq", "purpose", "account"]
_SECTION_OF_MODEL = {
    "conversation": "work",
    "attempt": "work",
    "conflictrecord": "work",
    "receipt": "work",
    "faq": "knowledge",
    "savedreply": "knowledge",
    "trustrule": "policy",
    "apikey": "setup",
}
_SECTION_OF_APP = {"provenance": "knowledge", "receipts": "policy"}


@dataclass
class NavigationLink:
    label: str
    url: str
    is_current: bool = False


def sections(
    request: HttpRequest, app_list: list[dict[str, Any]], screens: list[tuple[str, NavigationLink]]
) -> list[tuple[str, list[NavigationLink], bool]]:
    """Each heading, its links, and whether it is unfolded. `screens` follow the admin's lists."""
    titles = {"work": _("Work"), "knowledge": _("Knowledge"), "policy": _("Policy"), "setup": _("Setup")}
    links: dict[str, list[NavigationLink]] = {section: [] for section in titles}
    listed = [
        (model["object_name"].lower(), app["app_label"], model) for app in app_list for model in app["models"]
    ]
    for name, app, model in sorted(listed, key=lambda row: [*_ORDER, row[0]].index(row[0])):
        if model["admin_url"] and name != "savedquestion":  # the test set has a screen of its own
            section = _SECTION_OF_MODEL.get(name) or _SECTION_OF_APP.get(app, "setup")
            label = _("Audit log") if name == "logentry" else model["name"]
            links[section].append(NavigationLink(label, model["admin_url"]))
    for section, link in screens:
        links[section].append(link)
    here = [link for each in links.values() for link in each if request.path.startswith(link.url)]
    if here:
        max(here, key=lambda link: len(link.url)).is_current = True
    current = next((section for section, each in links.items() if any(link.is_current for link in each)), "")
    unfolded = {"work", current if current in ("policy", "setup") else "knowledge"}  # more would not fit
    return [(titles[section], each, section in unfolded) for section, each in links.items() if each]
