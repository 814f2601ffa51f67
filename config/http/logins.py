from typing import Any

from axes.backends import AxesStandaloneBackend
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest


class LockoutBackend(AxesStandaloneBackend):
    """Refuses a name at an address after too many wrong passwords. A call from code has no address."""

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        if request is None:
            return
        try:
            super().authenticate(request, **credentials)
        except PermissionDenied:
            vars(request)["was_already_locked_out"] = True
            raise
