"""Choosing a home and its settings once, so that nothing which changes later can lead to another."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from refstudy.errors import Error

OUR_SETTINGS = "evalsite.settings"
STORES = ("DATABASE_URL", "REFSTUDY_FILES")
"""These variables keep a home's data outside its folder."""


def is_setting(variable: str) -> bool:
    return variable.startswith("REFSTUDY_") or variable in (*STORES, "REDIS_URL", "DJANGO_SETTINGS_MODULE")


def settings_for(home: str | os.PathLike[str] | None, given: Mapping[str, str]) -> dict[str, str]:
    """Give the variables that stay with a project: the site's settings as they are now, and those `given`."""
    if wrong := [name for name, value in given.items() if not isinstance(value, str | os.PathLike)]:
        raise Error(f'In `environment`, {wrong[0]} must be text or a path. Give "" to leave it unset.')
    settings = {name: value for name, value in os.environ.items() if is_setting(name)}
    settings |= {name: os.fspath(value) for name, value in given.items()}
    if home is not None and not os.fspath(home):
        raise Error("The home's path is empty. Leave it out to open the commands' home.")
    usual = _absolute(os.environ.get("REFSTUDY_HOME") or "refstudy-data")
    chosen = _absolute(home or settings.get("REFSTUDY_HOME") or "refstudy-data")
    inherited = [name for name in STORES if settings.get(name) and name not in given]
    if inherited and chosen != usual:
        raise _whose(inherited[0], f"it may be meant for the commands' home, {usual}", chosen)
    if "DATABASE_URL" in inherited and _in_other_django_project():
        raise _whose("DATABASE_URL", "it may be meant for the Django project that this runs in", chosen)
    if (files := settings.get("REFSTUDY_FILES")) and "://" not in files:
        settings["REFSTUDY_FILES"] = str(_absolute(files))
    return settings | {"REFSTUDY_HOME": str(chosen), "DJANGO_SETTINGS_MODULE": OUR_SETTINGS}


def _in_other_django_project() -> bool:
    if module := os.environ.get("DJANGO_SETTINGS_MODULE"):
        return module != OUR_SETTINGS
    return "django.conf" in sys.modules and sys.modules["django.conf"].settings.configured


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().resolve()


def _whose(variable: str, doubt: str, home: Path) -> Error:
    return Error(
        f"{variable} is set, but {doubt}. If {home} keeps its data in its own folder, give "
        f'environment={{"{variable}": ""}}. Otherwise give its {variable} there.'
    )
