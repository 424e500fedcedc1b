"""A Turkle site with one batch, for Turkle's own Python. `TURKLE_DATABASE` names its SQLite file.

Run as a script with a number of tasks, of assignments for each and of workers, it prints their session keys.
"""

import os
import sys
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import include, path

CONTRIB = ["admin", "auth", "contenttypes", "messages", "sessions", "staticfiles"]
CONTEXT = [
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "django.template.context_processors.request",
    "turkle.utils.turkle_vars",
]
settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    AUTHENTICATION_BACKENDS=[
        "django.contrib.auth.backends.ModelBackend",
        "guardian.backends.ObjectPermissionBackend",
    ],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": os.environ["TURKLE_DATABASE"],
            "CONN_MAX_AGE": None,
        }
    },
    INSTALLED_APPS=["turkle", "guardian", *(f"django.contrib.{name}" for name in CONTRIB)],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    ROOT_URLCONF=__name__,
    SECRET_KEY="a benchmark on loopback",
    STATIC_URL="/static/",
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": CONTEXT},
        }
    ],
    TURKLE_AUTO_ACCEPT_DEFAULT=True,
    USE_TZ=True,
)
application = get_wsgi_application()
urlpatterns = [path("", include("turkle.urls")), path("", include("django.contrib.auth.urls"))]


def prepare(tasks: int, assignments: int, workers: int) -> None:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    call_command("migrate", verbosity=0)
    connection.cursor().execute("PRAGMA journal_mode=WAL")
    made: dict[str, Any] = {name: apps.get_model("turkle", name) for name in ("Project", "Batch", "Task")}
    page = '<img src="${picture}"><p>${text}</p><input name="box">'
    project = made["Project"].objects.create(name="locate", html_template=page)
    batch = made["Batch"].objects.create(project=project, name="locate", assignments_per_task=assignments)
    fields = ({"picture": f"/{n}.jpg", "text": "red person on the left"} for n in range(tasks))
    made["Task"].objects.bulk_create(made["Task"](batch=batch, input_csv_fields=each) for each in fields)
    for number in range(workers):
        browser = Client()
        browser.force_login(User.objects.create_user(f"worker{number}"))
        print(browser.cookies["sessionid"].value)


if __name__ == "__main__":
    prepare(*map(int, sys.argv[1:]))
