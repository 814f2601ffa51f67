"""Checking the identity that a site has signed for its logged-in visitor."""

import hmac
import time

from django.conf import settings
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from rest_framework.exceptions import PermissionDenied


def require_genuine(*, id: str, expires: int, signature: str, name: str = "") -> None:
    secret = settings.COUNTERFOIL_WIDGET_SECRET
    if not secret:
        raise PermissionDenied(_("Signed identities are off, because COUNTERFOIL_WIDGET_SECRET is not set."))
    expected = hmac.new(secret.encode(), f"{id}\n{name}\n{expires}".encode(), "sha256").hexdigest()
    # A line break in the id would let one signed text be read as another id and name.
    if "\n" in id or not constant_time_compare(signature.lower(), expected):
        raise PermissionDenied(_("The identity's signature is wrong."))
    if expires < time.time():
        raise PermissionDenied(_("Your sign-in has expired. Reload the page and try again."))
