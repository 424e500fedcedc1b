"""Opening the home for each call, as each command does."""

from collections.abc import Mapping
from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string

from analysis.messages import message_of
from evalsite.config import home
from evalsite.errors import InputError
from evalsite.storage.database import migrate_if_needed

CREATE = "home.create"


def run(function: str, arguments: Mapping[str, Any]) -> object:
    """Call a function of this package. No connection outlives it, so an idle notebook holds no lock."""
    if not apps.ready:
        home.is_deferred = True
        django.setup()
    if function != CREATE and not settings.HOME.is_dir():
        raise InputError(f"The home {settings.HOME} has been moved or removed. Open it again.")
    try:
        settings.SECRET_KEY = home.open_home(settings.HOME)
    except InputError as error:
        raise InputError(message_of(error).replace("REFSTUDY_HOME", "The home")) from error
    try:
        migrate_if_needed()
        return import_string(f"{__package__}.{function}")(**arguments)
    finally:
        connections.close_all()


def create() -> None:
    """Do nothing more than every call does, which makes the home if it is not there."""
