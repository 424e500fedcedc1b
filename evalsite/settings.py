"""Django settings. Everything that varies comes from the variables listed in docs/operator/operating.md."""

from urllib.parse import urlsplit

from evalsite.config import environment, home

HOME = home.find_home()
# Django refuses to sign with an empty key.
SECRET_KEY = "" if home.is_deferred else home.open_home(HOME)
DEBUG = False

PUBLIC_URL = environment.public_url()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
PROXIES = environment.proxies()

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https:")
if SECURE_SSL_REDIRECT:
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Browsers' preload list takes nothing under a year, so no name can be put on it for good.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
elif not PUBLIC_URL:
    # These four ask for HTTPS, which a site on loopback has no use for. An http:// address still gets them.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008", "security.W012", "security.W016"]

# `serve --processes` sets it in each of them.
WEB_PROCESSES = 1

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "evalsite",
    "evalsite.audit",
    "evalsite.backups",
    "evalsite.corpus",
    "evalsite.crowd",
    "evalsite.studies",
    "evalsite.game",
    "evalsite.judgments",
    "evalsite.jobs",
    "evalsite.recruiting",
    "evalsite.reports",
    "evalsite.experiments",
    "evalsite.console",
    "evalsite.demo",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "evalsite.server.middleware.compression.CompressStatic",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # A page is private unless its view says otherwise.
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "evalsite.console.accounts.roles.RoleMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

ROOT_URLCONF = "evalsite.urls"
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
                "evalsite.console.accounts.roles.context",
            ]
        },
    }
]

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = environment.redis_url()
CHANNEL_LAYERS = {
    # Not RedisChannelLayer, whose blocking reads time out under load and drop players.
    "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    if REDIS_URL
    else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
}
JOB_LEASE_SECONDS = environment.job_lease_seconds()
JOIN_LIMIT = environment.join_limit()

MEDIA_ROOT = environment.files_folder(HOME)
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_TEMP_DIR = HOME / "transfers"
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "evalsite.console.data.upload_handler.ResearchersToDisk",
]
STATIC_URL = "/static/"
# Static files are served from the packages themselves, so there is nothing to collect.
WHITENOISE_USE_FINDERS = True
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "evalsite.studies.assets.Finder",
]

# Only workers' pages are translated, and by their study's language alone: see evalsite/crowd/languages.
USE_I18N = True
USE_TZ = True
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "chosen": {} if environment.logs_in_full() else {"class": "evalsite.server.logs.Discreet"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "chosen", "level": "WARNING"}},
    "root": {"handlers": ["stderr"]},
    "loggers": {
        # Its warnings are visitors' mistakes, such as every 404.
        "django": {"level": "ERROR"},
        # It prints its own.
        "huggingface_hub": {"propagate": False},
    },
}
