from django.conf import settings
from django.http import HttpRequest


def own_origin(request: HttpRequest) -> str:
    """The configured one where there is one, so that no Host header decides where a link leads."""
    return settings.COUNTERFOIL_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
