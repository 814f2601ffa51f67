"""A site's word for who its logged-in visitor is."""

import hmac
import time

from django.conf import settings
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from rest_framework.exceptions import PermissionDenied


def sign(secret: str, *, id: str, name: str, expires: int) -> str:
    return hmac.new(secret.encode(), f"{id}\n{name}\n{expires}".encode(), "sha256").hexdigest()


def require_genuine(*, id: str, expires: int, signature: str, name: str = "") -> None:
    secret = settings.COUNTERFOIL_WIDGET_SECRET
    if not secret:
        raise PermissionDenied(_("Signed identities are off, because COUNTERFOIL_WIDGET_SECRET is not set."))
    # A line break in the id would let one signed text be read as another id and name.
    expected = sign(secret, id=id, name=name, expires=expires)
    if "\n" in id or not constant_time_compare(signature.lower(), expected):
        raise PermissionDenied(_("The identity's signature is wrong."))
    if expires < time.time():
        raise PermissionDenied(_("Your sign-in has expired. Reload the page and try again."))
