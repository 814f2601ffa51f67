"""The roles that a provider's claims give: by group, by verified address, or by Google Workspace domain."""

import logging
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from provenance.errors import Refused

logger = logging.getLogger(__name__)

Claims = Mapping[str, Any]

# A rule that starts with one of these never matches a group, whatever someone names theirs.
_BY_ADDRESS, _BY_DOMAIN = "email:", "hd:"


def roles_in(claims: Claims) -> set[str]:
    """Refuses where the groups were left out, since no group and too many groups would look the same."""
    if _uses_groups() and _has_too_many_groups(claims):
        _log("the provider left the groups out, as there are too many; use app roles", claims)
        raise Refused(
            _("Your provider sent none of your groups, because you have too many. Ask an administrator.")
        )
    groups = groups_in(claims)
    own = {f"{_BY_ADDRESS}{_verified_address(claims)}", f"{_BY_DOMAIN}{claims.get('hd') or ''}"}
    own = {each.lower() for each in own} - {_BY_ADDRESS, _BY_DOMAIN}
    return {
        role
        for rule, role in settings.COUNTERFOIL_OIDC_ROLES
        if (rule in groups if _names_a_group(rule) else rule.lower() in own)
    }


def groups_in(claims: Claims) -> set[str]:
    """The claim's name may be a path into an object, such as `realm_access.roles`."""
    name = settings.COUNTERFOIL_OIDC_GROUPS_CLAIM
    if name == "email":
        return {_verified_address(claims)} - {""}
    value: Any = claims
    for key in [name] if name in claims else name.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return {value} if isinstance(value, str) else set(map(str, value)) if isinstance(value, list) else set()


def why_no_role(claims: Claims) -> str:
    """The message for the person. The log gets the claims, for the operator to compare with the rules."""
    _log("no rule of COUNTERFOIL_OIDC_ROLES matches", claims)
    if groups_in(claims):
        return _("None of your groups has a role in the desk. Ask an administrator.")
    if _uses_groups() and settings.COUNTERFOIL_OIDC_GROUPS_CLAIM != "email":
        return _("Your provider sent no groups, so you have no role in the desk. Ask an administrator.")
    if not _verified_address(claims):
        return _("Your provider has not verified your email address. Ask an administrator.")
    return _("Your email address has no role in the desk. Ask an administrator.")


def _names_a_group(rule: str) -> bool:
    return not rule.lower().startswith((_BY_ADDRESS, _BY_DOMAIN))


def _uses_groups() -> bool:
    return any(_names_a_group(rule) for rule, _role in settings.COUNTERFOIL_OIDC_ROLES)


def _verified_address(claims: Claims) -> str:
    """Some providers send the truth value as a string."""
    return str(claims.get("email") or "") if claims.get("email_verified") in (True, "true") else ""


def _has_too_many_groups(claims: Claims) -> bool:
    """Microsoft Entra then names the claim as one to be fetched elsewhere."""
    elsewhere = claims.get("_claim_names") or ()
    return settings.COUNTERFOIL_OIDC_GROUPS_CLAIM in elsewhere and not groups_in(claims)


def _log(cause: str, claims: Claims) -> None:
    logger.warning(
        "Single sign-on refused %.100r: %s. Claims: %.1000r. Values of %r: %.2000r. hd: %.100r. "
        "Verified address: %s.",
        claims.get("sub"),
        cause,
        sorted(claims),
        settings.COUNTERFOIL_OIDC_GROUPS_CLAIM,
        sorted(groups_in(claims)),
        claims.get("hd"),
        "yes" if _verified_address(claims) else "no",
    )
