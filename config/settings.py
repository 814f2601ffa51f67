"""The one settings file. Everything is read from the environment; docs/reference/settings.md lists it."""

import sys
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured
from environ import Env
from platformdirs import user_data_dir

from config import chat_servers
from config import environment as env
from provenance.key_files import stored_key

COUNTERFOIL_DATA_DIR = (
    Path(env.text("COUNTERFOIL_DATA_DIR", user_data_dir("counterfoil"))).expanduser().absolute()
)


try:
    COUNTERFOIL_DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = env.text("COUNTERFOIL_SECRET_KEY") or stored_key(COUNTERFOIL_DATA_DIR / "secret_key")
except OSError as error:
    raise ImproperlyConfigured(
        f"COUNTERFOIL_DATA_DIR must be a folder that can be written to: {error}"
    ) from None

COUNTERFOIL_CREDENTIAL_KEY = env.text("COUNTERFOIL_CREDENTIAL_KEY")

DEBUG = False

# Where people reach this install. The host names and all that depends on TLS follow from it.
COUNTERFOIL_PUBLIC_URL = env.read(
    "COUNTERFOIL_PUBLIC_URL", "", env.origin, "an address with no path, such as https://support.example.com"
)
_public = urlsplit(COUNTERFOIL_PUBLIC_URL)
_https = _public.scheme == "https"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if COUNTERFOIL_PUBLIC_URL:
    ALLOWED_HOSTS.append(_public.netloc.removesuffix(f":{_public.port}"))
    CSRF_TRUSTED_ORIGINS = [COUNTERFOIL_PUBLIC_URL]
if _https:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Both bind hosts that are not ours, and preloading takes months to undo.
    SECURE_HSTS_PRELOAD = env.switch("COUNTERFOIL_HSTS_PRELOAD")
    SECURE_HSTS_INCLUDE_SUBDOMAINS = env.switch("COUNTERFOIL_HSTS_SUBDOMAINS") or SECURE_HSTS_PRELOAD
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
# Counterfoil does not speak TLS, so an https address means that at least one proxy stands in front.
COUNTERFOIL_TRUSTED_PROXIES = env.count("COUNTERFOIL_TRUSTED_PROXIES", 1 if _https else 0)
COUNTERFOIL_METRICS_TOKEN = env.text("COUNTERFOIL_METRICS_TOKEN")
COUNTERFOIL_MIN_FREE_MB = env.count("COUNTERFOIL_MIN_FREE_MB", 100)

INSTALLED_APPS = [
    "config",
    "delivery",
    "receipts",
    "provenance",
    "delivery.desk.apps.DeskConfig",
    "delivery.desk.apps.DeskAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "config.logs.log_requests",
    "config.http.monitoring.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "config.http.refusals.RefusalsMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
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

DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000

AUTHENTICATION_BACKENDS = ["config.http.logins.LockoutBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
PASSWORD_RESET_TIMEOUT = 3600
# By both at once, so that neither a stranger's guesses nor a colleague's typing lock anyone else out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "delivery.desk.signin.lockouts.locked_out_page"
AXES_RESET_ON_SUCCESS = True
AXES_CLIENT_IP_CALLABLE = "provenance.runtime.limits.client_address"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": COUNTERFOIL_DATA_DIR / "counterfoil.sqlite3",
}
if _database_url := env.url("DATABASE_URL", ("postgres", "postgresql", "sqlite")):
    _database = Env.db_url_config(_database_url)
if _database["ENGINE"].endswith("sqlite3"):
    # Without WAL and immediate transactions, competing writers fail at once where they should wait.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,  # for commands and workers; config/wsgi.py sets a shorter one
        # A checkpoint holds up every writer, so it waits for a log of 40 MB rather than 4.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA wal_autocheckpoint=10000",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
    # Behind a pooler such as PgBouncer, the next statement may reach a session that has no such cursor.
    _cursors_off = str(_database.get("DISABLE_SERVER_SIDE_CURSORS", True))
    _database["DISABLE_SERVER_SIDE_CURSORS"] = env.SWITCH.get(_cursors_off.lower(), True)
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語")]
TIME_ZONE = env.read(
    "COUNTERFOIL_TIME_ZONE", "UTC", lambda name: ZoneInfo(name).key, "a time zone, such as Asia/Tokyo"
)

# Logs go to standard error: JSON for a collector, and only plain warnings for a person at a terminal.
_at_terminal = sys.stderr.isatty()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"safe": {"()": "config.logs.Formatter", "as_json": not _at_terminal}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{
            package: {
                "level": env.choice(
                    "COUNTERFOIL_LOG_LEVEL",
                    "WARNING" if _at_terminal else "INFO",
                    ["DEBUG", "INFO", "WARNING", "ERROR"],
                )
            }
            for package in ("config", "delivery", "provenance", "receipts")
        },
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # our own line already reports each refusal
        "waitress.queue": {"level": "ERROR"},
    },
}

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
CELERY_BROKER_URL = env.url("CELERY_BROKER_URL", ("redis", "rediss", "redis+socket", "amqp", "amqps"))
COUNTERFOIL_WORKER_PROCESSES = max(1, env.count("COUNTERFOIL_WORKER_PROCESSES", 2))  # under `serve`
COUNTERFOIL_DRAFT_THREADS = max(1, env.count("COUNTERFOIL_DRAFT_THREADS", 32))

# Sources and search
COUNTERFOIL_FETCH_ALLOW = env.items(
    "COUNTERFOIL_FETCH_ALLOW", lambda cidr: str(ip_network(cidr, strict=False)), "networks such as 10.0.0.0/8"
)
COUNTERFOIL_REFRESH_HOURS = env.number("COUNTERFOIL_REFRESH_HOURS", 24)
COUNTERFOIL_CRAWL_MAX_PAGES = env.count("COUNTERFOIL_CRAWL_MAX_PAGES", 10_000)
COUNTERFOIL_CRAWL_DELAY = env.number("COUNTERFOIL_CRAWL_DELAY", 0.25)
COUNTERFOIL_SEARXNG_URL = env.url("COUNTERFOIL_SEARXNG_URL")
COUNTERFOIL_SEARCHER = env.text("COUNTERFOIL_SEARCHER", "provenance.search.searcher.IndexSearcher")

# Local models
COUNTERFOIL_EMBEDDINGS = env.switch("COUNTERFOIL_EMBEDDINGS", default=True)
COUNTERFOIL_RERANK = env.switch("COUNTERFOIL_RERANK", default=True)
COUNTERFOIL_RERANK_MODEL = env.text("COUNTERFOIL_RERANK_MODEL")
COUNTERFOIL_RERANK_URL = env.url("COUNTERFOIL_RERANK_URL")
COUNTERFOIL_RERANK_KEY = env.text("COUNTERFOIL_RERANK_KEY")
COUNTERFOIL_RERANK_API = env.choice("COUNTERFOIL_RERANK_API", "cohere", ["cohere", "llama.cpp", "tei"])
COUNTERFOIL_EMBEDDING_MODEL = env.text("COUNTERFOIL_EMBEDDING_MODEL")
COUNTERFOIL_EMBEDDING_URL = env.url("COUNTERFOIL_EMBEDDING_URL")
COUNTERFOIL_EMBEDDING_KEY = env.text("COUNTERFOIL_EMBEDDING_KEY")
COUNTERFOIL_EMBEDDING_POOLING = env.choice(
    "COUNTERFOIL_EMBEDDING_POOLING", "auto", ["auto", "mean", "cls", "lasttoken"]
)
COUNTERFOIL_EMBEDDING_QUERY_PREFIX = env.text("COUNTERFOIL_EMBEDDING_QUERY_PREFIX")
COUNTERFOIL_EMBEDDING_PASSAGE_PREFIX = env.text("COUNTERFOIL_EMBEDDING_PASSAGE_PREFIX")
COUNTERFOIL_EMBEDDING_TOKENS = env.count("COUNTERFOIL_EMBEDDING_TOKENS", 0)

# OpenAI-compatible servers: the drafter, a separate checker, and moderation
COUNTERFOIL_LLM_URL = chat_servers.base_url("COUNTERFOIL_LLM_URL")
COUNTERFOIL_LLM_MODEL = env.text("COUNTERFOIL_LLM_MODEL")
COUNTERFOIL_LLM_KEY = env.text("COUNTERFOIL_LLM_KEY")
COUNTERFOIL_LLM_TIMEOUT = env.seconds("COUNTERFOIL_LLM_TIMEOUT", 45)
COUNTERFOIL_LLM_MAX_TOKENS = env.count("COUNTERFOIL_LLM_MAX_TOKENS", 4000)
COUNTERFOIL_LLM_TOKEN_FIELD = chat_servers.token_field("COUNTERFOIL_LLM_TOKEN_FIELD", "max_tokens")
COUNTERFOIL_LLM_EXTRA_BODY = chat_servers.extra_body("COUNTERFOIL_LLM_EXTRA_BODY")
COUNTERFOIL_LLM_SEARCH = env.choice("COUNTERFOIL_LLM_SEARCH", "auto", ["auto", "on", "off"])
COUNTERFOIL_ANSWER_TIMEOUT = env.seconds("COUNTERFOIL_ANSWER_TIMEOUT", 2 * COUNTERFOIL_LLM_TIMEOUT)
COUNTERFOIL_LLM_DAILY_TOKENS = env.count("COUNTERFOIL_LLM_DAILY_TOKENS", 5_000_000)
COUNTERFOIL_CHECKER_URL = chat_servers.base_url("COUNTERFOIL_CHECKER_URL")
COUNTERFOIL_CHECKER_MODEL = env.text("COUNTERFOIL_CHECKER_MODEL")
COUNTERFOIL_CHECKER_KEY = env.text("COUNTERFOIL_CHECKER_KEY")
COUNTERFOIL_CHECKER_CHATS = env.switch("COUNTERFOIL_CHECKER_CHATS")
COUNTERFOIL_CHECKER_MAX_TOKENS = env.count("COUNTERFOIL_CHECKER_MAX_TOKENS", COUNTERFOIL_LLM_MAX_TOKENS)
COUNTERFOIL_CHECKER_TOKEN_FIELD = chat_servers.token_field(
    "COUNTERFOIL_CHECKER_TOKEN_FIELD", COUNTERFOIL_LLM_TOKEN_FIELD
)
COUNTERFOIL_CHECKER_EXTRA_BODY = chat_servers.extra_body("COUNTERFOIL_CHECKER_EXTRA_BODY")
COUNTERFOIL_MODERATION_URL = chat_servers.base_url("COUNTERFOIL_MODERATION_URL")
COUNTERFOIL_MODERATION_MODEL = env.text("COUNTERFOIL_MODERATION_MODEL", "omni-moderation-latest")
COUNTERFOIL_MODERATION_KEY = env.text("COUNTERFOIL_MODERATION_KEY")
COUNTERFOIL_DRAFTER = env.text("COUNTERFOIL_DRAFTER")

# Channels
COUNTERFOIL_SEND_TIMEOUT = env.seconds("COUNTERFOIL_SEND_TIMEOUT", 15)
COUNTERFOIL_CHANNELS = {
    "web": "delivery.channels.web.WebChannel",
    "qiita": "delivery.channels.qiita.QiitaChannel",
    "x": "delivery.channels.x.XChannel",
    "zenn": "delivery.channels.zenn.ZennChannel",
    "github": "delivery.channels.github.GitHubChannel",
    "chatwoot": "delivery.channels.chatwoot.ChatwootChannel",
    "discord": "delivery.channels.discord.DiscordChannel",
    "email": "delivery.channels.email.EmailChannel",
    "slack": "delivery.channels.slack.SlackChannel",
    "tencent": "delivery.channels.tencent.TencentChannel",
    **dict(env.items("COUNTERFOIL_CHANNELS", env.pair, "pairs such as forum=acme.forum.ForumChannel")),
}

# How long a worker may hold a row. It outlasts the calls that a job makes, or slow work would never finish.
# The longest job words an answer, and also calls moderation once or a channel twice.
COUNTERFOIL_LEASE = env.seconds(
    "COUNTERFOIL_LEASE",
    max(COUNTERFOIL_ANSWER_TIMEOUT, COUNTERFOIL_LLM_TIMEOUT)
    + max(COUNTERFOIL_LLM_TIMEOUT, 2 * COUNTERFOIL_SEND_TIMEOUT)
    + 30,
)

# The chat page and the widget
COUNTERFOIL_CHAT_NAME = env.text("COUNTERFOIL_CHAT_NAME")
COUNTERFOIL_WIDGET_ORIGINS = env.items(
    "COUNTERFOIL_WIDGET_ORIGINS", str, "origins such as https://www.example.com"
)
COUNTERFOIL_WIDGET_SECRET = env.text("COUNTERFOIL_WIDGET_SECRET")


def _group_and_role(text: str) -> tuple[str, str]:
    group, role = (part.strip() for part in text.rsplit("=", 1))
    if role.capitalize() not in ("Agent", "Approver", "Administrator", "Auditor"):
        raise ValueError
    return group, role.capitalize()


# The staff desk
COUNTERFOIL_ALERT_EMAILS = env.items("COUNTERFOIL_ALERT_EMAILS", str, "email addresses")
COUNTERFOIL_ALERT_WEBHOOK_URL = env.url("COUNTERFOIL_ALERT_WEBHOOK_URL")
COUNTERFOIL_ALERT_WEBHOOK_SECRET = env.text("COUNTERFOIL_ALERT_WEBHOOK_SECRET")
COUNTERFOIL_OVERDUE_MINUTES = env.number("COUNTERFOIL_OVERDUE_MINUTES", 30)
COUNTERFOIL_BUSINESS_HOURS = env.text("COUNTERFOIL_BUSINESS_HOURS")
COUNTERFOIL_EMAIL_URL = env.url("COUNTERFOIL_EMAIL_URL", ("smtp", "smtp+tls", "smtp+ssl"))
COUNTERFOIL_OIDC_ISSUER = env.url("COUNTERFOIL_OIDC_ISSUER")
COUNTERFOIL_OIDC_CLIENT_ID = env.text("COUNTERFOIL_OIDC_CLIENT_ID")
COUNTERFOIL_OIDC_CLIENT_SECRET = env.text("COUNTERFOIL_OIDC_CLIENT_SECRET")
COUNTERFOIL_OIDC_SCOPES = env.text("COUNTERFOIL_OIDC_SCOPES", "openid profile email")
COUNTERFOIL_OIDC_GROUPS_CLAIM = env.text("COUNTERFOIL_OIDC_GROUPS_CLAIM", "groups")
COUNTERFOIL_OIDC_ROLES = env.items(
    "COUNTERFOIL_OIDC_ROLES",
    _group_and_role,
    "pairs such as support=Agent, with the roles Agent, Approver, Administrator or Auditor",
)
if COUNTERFOIL_OIDC_ISSUER and not (COUNTERFOIL_OIDC_CLIENT_ID and COUNTERFOIL_OIDC_ROLES):
    raise ImproperlyConfigured(
        "COUNTERFOIL_OIDC_ISSUER needs COUNTERFOIL_OIDC_CLIENT_ID and COUNTERFOIL_OIDC_ROLES."
    )
DEFAULT_FROM_EMAIL = env.text("COUNTERFOIL_EMAIL_FROM", "counterfoil@localhost")
EMAIL_TIMEOUT = 15
if COUNTERFOIL_EMAIL_URL:
    vars().update(Env.email_url_config(COUNTERFOIL_EMAIL_URL))

# Retention (0 keeps for ever) and the vault
COUNTERFOIL_RETAIN_MESSAGE_DAYS = env.count("COUNTERFOIL_RETAIN_MESSAGE_DAYS", 0)
COUNTERFOIL_RETAIN_RECEIPT_DAYS = env.count("COUNTERFOIL_RETAIN_RECEIPT_DAYS", 0)
COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS = env.count("COUNTERFOIL_RETAIN_OLD_CAPTURE_DAYS", 0)
COUNTERFOIL_VAULT_SYNC = env.switch("COUNTERFOIL_VAULT_SYNC")
COUNTERFOIL_VAULT_DIR = Path(env.text("COUNTERFOIL_VAULT_DIR") or COUNTERFOIL_DATA_DIR / "vault")
