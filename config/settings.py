"""The one settings file. Everything is read from the environment; docs/settings.md lists it."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
from django.core.management.utils import get_random_secret_key
from platformdirs import user_data_dir

env = environ.Env()

COUNTERFOIL_DATA_DIR = Path(env.str("COUNTERFOIL_DATA_DIR", "") or user_data_dir("counterfoil")).expanduser()
COUNTERFOIL_DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret_key() -> str:
    path = COUNTERFOIL_DATA_DIR / "secret_key"
    if not path.exists():
        # Linked into place whole, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=COUNTERFOIL_DATA_DIR) as candidate:
            candidate.write(get_random_secret_key())
            candidate.flush()
            with suppress(FileExistsError):
                os.link(candidate.name, path)
    return path.read_text().strip()


SECRET_KEY = env.str("COUNTERFOIL_SECRET_KEY", "") or _stored_secret_key()
DEBUG = False
COUNTERFOIL_PUBLIC_URL = env.str("COUNTERFOIL_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
# Counterfoil does not speak TLS, so an https address means that one proxy at least stands in front.
COUNTERFOIL_TRUSTED_PROXIES = env.int(
    "COUNTERFOIL_TRUSTED_PROXIES", int(COUNTERFOIL_PUBLIC_URL.startswith("https:"))
)

INSTALLED_APPS = [
    "config",
    "delivery",
    "receipts",
    "provenance",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
]
WSGI_APPLICATION = "config.wsgi.application"
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(env.str("DATABASE_URL"))
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": COUNTERFOIL_DATA_DIR / "counterfoil.sqlite3"}
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Without WAL and immediate transactions, competing writers fail at once where they should wait.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
DATABASES["default"] = {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **DATABASES["default"]}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語")]
TIME_ZONE = env.str("COUNTERFOIL_TIME_ZONE", "UTC")

# Served straight from the packages, so no install needs a collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {"TITLE": "Counterfoil", "VERSION": "1", "SERVE_INCLUDE_SCHEMA": False}

# Background work
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "")
COUNTERFOIL_LEASE = env.float("COUNTERFOIL_LEASE", 120)

# Sources and search
COUNTERFOIL_FETCH_ALLOW = env.list("COUNTERFOIL_FETCH_ALLOW", default=[])
COUNTERFOIL_REFRESH_HOURS = env.float("COUNTERFOIL_REFRESH_HOURS", 24)
COUNTERFOIL_CRAWL_MAX_PAGES = env.int("COUNTERFOIL_CRAWL_MAX_PAGES", 10_000)
COUNTERFOIL_CRAWL_DELAY = env.float("COUNTERFOIL_CRAWL_DELAY", 0.25)
COUNTERFOIL_SEARXNG_URL = env.str("COUNTERFOIL_SEARXNG_URL", "")
COUNTERFOIL_SEARCHER = env.str("COUNTERFOIL_SEARCHER", "provenance.search.searcher.IndexSearcher")

# Local models
COUNTERFOIL_MODELS = env.bool("COUNTERFOIL_MODELS", False)
COUNTERFOIL_RERANK_MODEL = env.str("COUNTERFOIL_RERANK_MODEL", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
COUNTERFOIL_EMBEDDING_MODEL = env.str(
    "COUNTERFOIL_EMBEDDING_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
COUNTERFOIL_ENTAILMENT_MODEL = env.str(
    "COUNTERFOIL_ENTAILMENT_MODEL", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
)

# OpenAI-compatible servers: the drafter, the checker of public replies, and moderation
COUNTERFOIL_LLM_URL = env.str("COUNTERFOIL_LLM_URL", "")
COUNTERFOIL_LLM_MODEL = env.str("COUNTERFOIL_LLM_MODEL", "")
COUNTERFOIL_LLM_KEY = env.str("COUNTERFOIL_LLM_KEY", "")
COUNTERFOIL_LLM_TIMEOUT = env.float("COUNTERFOIL_LLM_TIMEOUT", 45)
COUNTERFOIL_LLM_MAX_TOKENS = env.int("COUNTERFOIL_LLM_MAX_TOKENS", 2000)
COUNTERFOIL_LLM_TOKEN_FIELD = env.str("COUNTERFOIL_LLM_TOKEN_FIELD", "max_tokens")
COUNTERFOIL_LLM_DAILY_TOKENS = env.int("COUNTERFOIL_LLM_DAILY_TOKENS", 5_000_000)
COUNTERFOIL_CHECKER_URL = env.str("COUNTERFOIL_CHECKER_URL", "")
COUNTERFOIL_CHECKER_MODEL = env.str("COUNTERFOIL_CHECKER_MODEL", "")
COUNTERFOIL_CHECKER_KEY = env.str("COUNTERFOIL_CHECKER_KEY", "")
COUNTERFOIL_MODERATION_URL = env.str("COUNTERFOIL_MODERATION_URL", "")
COUNTERFOIL_MODERATION_MODEL = env.str("COUNTERFOIL_MODERATION_MODEL", "omni-moderation-latest")
COUNTERFOIL_MODERATION_KEY = env.str("COUNTERFOIL_MODERATION_KEY", "")
COUNTERFOIL_DRAFTER = env.str(
    "COUNTERFOIL_DRAFTER",
    "receipts.drafters.model.ModelDrafter"
    if COUNTERFOIL_LLM_URL
    else "receipts.drafters.quoting.QuotingDrafter",
)

# Channels
COUNTERFOIL_SEND_TIMEOUT = env.float("COUNTERFOIL_SEND_TIMEOUT", 15)
COUNTERFOIL_CHANNELS = {
    "web": "delivery.channels.web.WebChannel",
    "qiita": "delivery.channels.qiita.QiitaChannel",
    "x": "delivery.channels.x.XChannel",
    "zenn": "delivery.channels.zenn.ZennChannel",
    "slack": "delivery.channels.slack.SlackChannel",
    "tencent": "delivery.channels.tencent.TencentChannel",
    **env.dict("COUNTERFOIL_CHANNELS", default={}),
}

# The chat page and the widget
COUNTERFOIL_CHAT_NAME = env.str("COUNTERFOIL_CHAT_NAME", "")
COUNTERFOIL_WIDGET_ORIGINS = env.list("COUNTERFOIL_WIDGET_ORIGINS", default=[])
COUNTERFOIL_WIDGET_SECRET = env.str("COUNTERFOIL_WIDGET_SECRET", "")

# The staff desk
COUNTERFOIL_ALERT_EMAILS = env.list("COUNTERFOIL_ALERT_EMAILS", default=[])
COUNTERFOIL_ALERT_WEBHOOK_URL = env.str("COUNTERFOIL_ALERT_WEBHOOK_URL", "")
COUNTERFOIL_ALERT_WEBHOOK_SECRET = env.str("COUNTERFOIL_ALERT_WEBHOOK_SECRET", "")
COUNTERFOIL_OVERDUE_MINUTES = env.float("COUNTERFOIL_OVERDUE_MINUTES", 30)
COUNTERFOIL_BUSINESS_HOURS = env.str("COUNTERFOIL_BUSINESS_HOURS", "")
COUNTERFOIL_EMAIL_URL = env.str("COUNTERFOIL_EMAIL_URL", "")
DEFAULT_FROM_EMAIL = env.str("COUNTERFOIL_EMAIL_FROM", "counterfoil@localhost")
EMAIL_TIMEOUT = 15
if COUNTERFOIL_EMAIL_URL:
    vars().update(env.email_url_config(COUNTERFOIL_EMAIL_URL))

# Retention (0 keeps for ever) and the vault
COUNTERFOIL_RETAIN_MESSAGE_DAYS = env.int("COUNTERFOIL_RETAIN_MESSAGE_DAYS", 0)
COUNTERFOIL_RETAIN_RECEIPT_DAYS = env.int("COUNTERFOIL_RETAIN_RECEIPT_DAYS", 0)
COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS = env.int("COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS", 0)
COUNTERFOIL_VAULT_SYNC = env.bool("COUNTERFOIL_VAULT_SYNC", False)
COUNTERFOIL_VAULT_DIR = Path(env.str("COUNTERFOIL_VAULT_DIR", "") or COUNTERFOIL_DATA_DIR / "vault")
