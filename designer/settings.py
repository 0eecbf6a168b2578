"""Settings for both set-ups. `DATABASE_URL` and `REDIS_URL` turn the one process into a cluster."""

import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url
import django_stubs_ext
from csp.constants import NONCE, NONE, SELF

from designer import environment, logs

django_stubs_ext.monkeypatch()

_package = Path(__file__).resolve().parent
_is_installed = (_package / "files").is_dir()  # a wheel carries static/, templates/ and examples/ there
BASE_DIR = _package / "files" if _is_installed else _package.parent
_postgres = environment.address(
    "DATABASE_URL", "postgres://USER:PASSWORD@HOST/NAME", "postgres", "postgresql", takes_options=True
)
DATA_DIR = environment.data_folder(
    Path("~/.stepwell") if _is_installed else BASE_DIR / "data", must_be_writable=not _postgres.scheme
)
SECRET_KEY = environment.key("STEPWELL_SECRET_KEY", DATA_DIR / "secret.key")
ENCRYPTION_KEYS = environment.key("STEPWELL_ENCRYPTION_KEYS", DATA_DIR / "encryption.key").replace(",", " ").split()
DEBUG = False

PUBLIC_URL = environment.public_url()
LOCAL_URL = "http://127.0.0.1:8000"  # `serve` puts its own address here
PYTHON_WORKFLOW_MODULES = environment.listed("STEPWELL_PYTHON_WORKFLOWS")
OUTBOUND_ALLOW_HOSTS = environment.listed("STEPWELL_ALLOW_HOSTS")
WORKER_CAPACITY = int(environment.number("STEPWELL_WORKER_CAPACITY", 256, least=2))
LEASE_SECONDS = environment.number("STEPWELL_LEASE_SECONDS", 10, least=0.5)
MAX_REQUEST_BYTES = 10_000_000
RETENTION_DAYS = environment.number("STEPWELL_RETENTION_DAYS", 0)  # 0 keeps runs for ever
METRICS_TOKEN = os.environ.get("STEPWELL_METRICS_TOKEN", "")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "rest_framework",
    "drf_spectacular",
    "designer.accounts",
    "designer.connections",
    "designer.workflows",
    "designer.runs",
    "designer.notices",
    "designer.reviews",
    "designer.triggers",
    "designer.catalog",
    "designer.dashboard",
    "designer.operations",
    "designer.server",
]
MIDDLEWARE = [
    "designer.operations.middleware.public_address",
    "designer.operations.middleware.DatabaseAway",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "designer.operations.middleware.matching_keys",
    "designer.server.policy.ContentPolicy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "designer.runs.masking.middleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "designer.urls"
APPEND_SLASH = False  # a redirect would turn a POST into a GET
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": [BASE_DIR / "templates"]}]
STATIC_URL = "/static/"
STATIC_ROOT = BASE_DIR / "static"
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/app/assets/"
USE_I18N = False
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = []
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS.append(PUBLIC_URL)
_is_https = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _is_https
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
# Shorter than the year that browsers' preload lists ask for, so that nobody can enter the host there.
SECURE_HSTS_SECONDS = 180 * 86400 if _is_https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _is_https
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF, NONCE],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:", "blob:"],
        "font-src": [SELF, "data:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

SESSION_COOKIE_NAME = "stepwell_session"
AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
PASSWORD_RESET_TIMEOUT = 86400
OIDC_ISSUER = environment.address("STEPWELL_OIDC_ISSUER", "https://id.example.com/staff", "https", "http").geturl()
OIDC_CLIENT_ID = environment.required("STEPWELL_OIDC_CLIENT_ID", "STEPWELL_OIDC_ISSUER")
OIDC_CLIENT_SECRET = os.environ.get("STEPWELL_OIDC_CLIENT_SECRET", "")
OIDC_NAME = os.environ.get("STEPWELL_OIDC_NAME") or "single sign-on"
OIDC_ROLE = environment.choice("STEPWELL_OIDC_ROLE", "", ("viewer", "reviewer", "designer"))

_database: dict[str, Any]
if _postgres.scheme:
    _database = dict(dj_database_url.config(conn_max_age=None, conn_health_checks=True))
    # A frozen process must not hold a run's row lock beyond its lease.
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        "options": "-c idle_in_transaction_session_timeout=8000",
        **_database.get("OPTIONS", {}),
    }
else:
    _database = {
        "ENGINE": "designer.common.sqlite",
        "NAME": DATA_DIR / "stepwell.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
DATABASES = {"default": _database}

# smtp+tls is STARTTLS. Without an address no e-mail is sent.
_mail = environment.address("STEPWELL_EMAIL_URL", "smtps://USER:PASSWORD@HOST:PORT", "smtps", "smtp+tls", "smtp")
EMAIL_HOST = _mail.hostname or ""
EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.scheme == "smtp+tls", _mail.scheme == "smtps"
EMAIL_PORT = _mail.port or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_mail.username or ""), unquote(_mail.password or "")
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = os.environ.get("STEPWELL_EMAIL_FROM") or "Stepwell <stepwell@localhost>"

_redis = environment.address("REDIS_URL", "redis://:PASSWORD@HOST:6379/0", "redis", "rediss", takes_options=True)
REDIS_URL = os.environ.get("REDIS_URL", "")
CHANNEL_LAYERS = {}  # one process needs none: see common/live.py
if REDIS_URL:
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_connect_timeout": 2}], "prefix": "stepwell"},
    }

# A task is only a hint to take a lease, so it is acknowledged early, never retried and has no result.
CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
# Left to itself, Celery accepts any certificate.
CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED} if _redis.scheme == "rediss" else False
CELERY_BROKER_TRANSPORT = None if REDIS_URL else "designer.common.broker:Transport"
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "stepwell"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = 4  # a task only takes a lease; the run then lives on the shared loop
CELERY_DB_REUSE_MAX = 2**62  # or Celery would connect anew for each task
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "designer.accounts.authentication.TokenAuthentication",
        "designer.accounts.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["designer.accounts.access.DeclaredAccess"],
    "DEFAULT_PARSER_CLASSES": ["designer.common.api.StrictJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "designer.common.api.OneFormat",
    "DEFAULT_PAGINATION_CLASS": "designer.common.api.NewestFirst",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "designer.common.api.explain_error",
    "URL_FORMAT_OVERRIDE": None,
    # Stepwell speaks no TLS itself, so an https address means at least one proxy.
    "NUM_PROXIES": int(environment.number("STEPWELL_PROXIES", 1 if _is_https else 0)),
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Stepwell",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # enums stay inline, so that two fields named "status" cannot collide
}

_log_level = environment.choice("STEPWELL_LOG_LEVEL", "warning", ("debug", "info", "warning", "error"))
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": logs.TextFormatter}, "json": {"()": logs.JsonFormatter}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": environment.choice("STEPWELL_LOG_FORMAT", "text", ("text", "json")),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "designer": {"level": _log_level.upper()},  # never the libraries', whose debug lines hold URLs and secrets
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": [logs.hide_path]},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
