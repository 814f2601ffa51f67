from typing import Any

from axes.backends import AxesStandaloneBackend
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from delivery.desk.signin.lockouts import address_lockout
from provenance.runtime.limits import client_address


class LockoutBackend(AxesStandaloneBackend):
    """Refuses a sign-in after too many failures from its address. A call from code has no address."""

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        if request is None:
            return
        try:
            super().authenticate(request, **credentials)
            if address_lockout(credentials.get("username", ""), client_address(request)):
                vars(request)["axes_locked_out"] = (
                    True  # so that the try is not counted, and the page says why
                )
                raise PermissionDenied
        except PermissionDenied:
            vars(request)["was_already_locked_out"] = True
            raise
