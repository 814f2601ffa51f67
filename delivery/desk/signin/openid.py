"""OpenID Connect: Authlib runs the code flow and checks the token, and its claims give the roles."""

import logging
import re
from collections.abc import Mapping
from datetime import timedelta
from itertools import chain, count
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.admin.models import ADDITION, CHANGE
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from delivery.desk import audit
from delivery.desk.models import ExternalIdentity
from delivery.desk.origin import own_origin
from delivery.desk.signin import signin_log
from delivery.desk.signin.claimed_roles import groups_in, roles_in, why_no_role
from provenance.errors import Refused

logger = logging.getLogger(__name__)

# Roles are read at each sign-in, so this is how long a role outlives its group.
SESSION = timedelta(hours=12)
TIMEOUT = 15
_NEXT = "openid_next"


@never_cache
def start(request: HttpRequest) -> HttpResponse:
    client = _client()
    wanted = request.GET.get("next", "")
    request.session[_NEXT] = wanted if url_has_allowed_host_and_scheme(wanted, None) else ""
    try:
        return client.authorize_redirect(request, own_origin(request) + reverse("admin:openid_callback"))
    except Exception as error:  # whatever a provider answers, the person gets the login page and a reason
        return _back(request, _failure(error))


@never_cache
def callback(request: HttpRequest) -> HttpResponse:
    client = _client()
    try:
        claims = _claims(client, request)
    except Exception as error:
        return _back(request, _failure(error))
    try:
        user = _member(claims)
        if not user.is_active or not user.groups.exists():
            signin_log.note(request, user, signin_log.FAILED)
            raise Refused(
                why_no_role(claims) if user.is_active else _("Your access to the desk is switched off.")
            )
    except Refused as refusal:
        return _back(request, str(refusal))
    onward = request.session.pop(_NEXT, "")
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    request.session.set_expiry(SESSION)
    return redirect(onward if onward.startswith("/") else "admin:index")


def _client() -> Any:
    if not settings.COUNTERFOIL_OIDC_ISSUER:
        raise Http404
    from authlib.integrations.django_client import OAuth  # slow to load, and most installs never need it

    return OAuth().register(
        "staff",
        client_id=settings.COUNTERFOIL_OIDC_CLIENT_ID,
        client_secret=settings.COUNTERFOIL_OIDC_CLIENT_SECRET or None,
        server_metadata_url=f"{settings.COUNTERFOIL_OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": settings.COUNTERFOIL_OIDC_SCOPES,
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT,
        },
    )


def _claims(client: Any, request: HttpRequest) -> dict[str, Any]:
    issuer = settings.COUNTERFOIL_OIDC_ISSUER.rstrip("/")
    expected = {
        "iss": {"essential": True, "values": [issuer, f"{issuer}/"]},
        "aud": {"essential": True, "value": settings.COUNTERFOIL_OIDC_CLIENT_ID},
    }
    token = client.authorize_access_token(request, claims_options=expected)
    claims = dict(token["userinfo"])  # the ID token's
    # Some providers keep groups out of the ID token.
    if not groups_in(claims) and "userinfo_endpoint" in client.server_metadata:
        more = dict(client.userinfo(token=token))
        if "email" in claims and more.get("email") != claims["email"]:
            more.pop("email_verified", None)  # it vouches for another address
        return more | claims if more.get("sub") == claims["sub"] else claims
    return claims


@transaction.atomic
def _member(claims: Mapping[str, Any]) -> User:
    """Finds or makes the user. It never matches by name, since people may choose theirs at the provider."""
    roles = roles_in(claims)
    identity = {"issuer": claims["iss"], "subject": claims["sub"]}
    known = ExternalIdentity.objects.filter(**identity).select_related("user").first()
    if not known and not roles:
        raise Refused(why_no_role(claims))
    user = known.user if known else User.objects.create_user(_free_name(claims), is_staff=True)
    if not known:
        ExternalIdentity.objects.create(user=user, **identity)
    before = audit.snapshot(user, ["email", "groups"])
    user.email = str(claims.get("email") or "")[:254]
    user.save(update_fields=["email"])
    user.groups.set(Group.objects.filter(name__in=roles))
    if changes := audit.change_message(before, audit.snapshot(user, before)):
        flag = CHANGE if known else ADDITION
        audit.record_for(user.pk, user, changes, flag, name=f"{user} (OpenID Connect)")
    return user


def _free_name(claims: Mapping[str, Any]) -> str:
    wanted = re.sub(
        r"[^\w.@+-]", "-", str(claims.get("preferred_username") or claims.get("email") or "staff")
    )
    names = chain([wanted[:140]], (f"{wanted[:140]}-{number}" for number in count(2)))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def _failure(error: Exception) -> str:
    # Only a code is shown: the description comes from the address bar, where anyone can write.
    code = str(getattr(error, "error", ""))
    cause = code if re.fullmatch(r"[a-z_]{1,40}", code) else type(error).__name__
    logger.warning("Single sign-on failed: %s %.200r", cause, getattr(error, "description", ""))
    return _("Single sign-on did not work (%(cause)s). Try again.") % {"cause": cause}


def _back(request: HttpRequest, message: str) -> HttpResponse:
    messages.error(request, message)
    return redirect("admin:login")
