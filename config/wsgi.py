"""The web application, for `serve` or any WSGI server: `gunicorn config.wsgi`."""

import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

from config.http.chunked import with_chunked_bodies

SQLITE_WAIT_SECONDS = 3

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = with_chunked_bodies(get_wsgi_application())

# SQLite has one writer at a time. Behind a stuck one, requests get a 503 before they use up every thread.
if connection.vendor == "sqlite":
    connection.settings_dict["OPTIONS"]["timeout"] = SQLITE_WAIT_SECONDS

# Only here and in workers. A command does its own work, and tells no worker to race it.
if settings.CELERY_BROKER_URL:
    import config.celery  # noqa: F401
