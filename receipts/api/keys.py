"""Issuing, checking and revoking API keys."""

import secrets
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.text.characters import sha256
from receipts.models import ApiKey

PREFIX = "cfk_"
MAX_NAME = 100
_USE_NOTED_EVERY = timedelta(minutes=5)


def issue_key(name: str, audience: str = "") -> tuple[ApiKey, str]:
    """Returns the record and the key itself, which cannot be read again."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise Refused(_("A key's name is 1 to %d printable characters.") % MAX_NAME)
    # 256 random bits cannot be guessed from a hash, so a fast hash is enough.
    secret = PREFIX + secrets.token_urlsafe(32)
    try:
        with transaction.atomic():
            stored = {"prefix": secret[:10], "key_hash": sha256(secret)}
            return ApiKey.objects.create(name=name, audience=audience, **stored), secret
    except IntegrityError:
        raise Refused(_("A key with this name is in use. Revoke it, or choose another name.")) from None


def revoke_keys(keys: QuerySet[ApiKey]) -> int:
    return keys.filter(revoked_at=None).update(revoked_at=timezone.now())


def find_key(secret: str) -> ApiKey | None:
    key = ApiKey.objects.filter(key_hash=sha256(secret), revoked_at=None).first()
    now = timezone.now()
    if key and (key.last_used_at is None or now - key.last_used_at > _USE_NOTED_EVERY):
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)
    return key
