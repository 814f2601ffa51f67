"""The real settings, cut off from the developer's own data folder and services."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("COUNTERFOIL_", "CELERY_"))]:
    del os.environ[name]
os.environ["COUNTERFOIL_DATA_DIR"] = tempfile.mkdtemp(prefix="counterfoil-tests-")
os.environ["COUNTERFOIL_CRAWL_DELAY"] = "0"
os.environ["COUNTERFOIL_EMAIL_FROM"] = "chat@example.com"
os.environ["COUNTERFOIL_EMBEDDINGS"] = "off"  # tests that need the model switch it on
os.environ["COUNTERFOIL_RERANK"] = "off"
atexit.register(shutil.rmtree, os.environ["COUNTERFOIL_DATA_DIR"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403
from config.settings import COUNTERFOIL_DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads and child processes share it under the real locking rules.
    DATABASES["default"]["TEST"] = {"NAME": str(COUNTERFOIL_DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
