"""The `refstudy` command."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.core.management import BaseCommand, ManagementUtility

from analysis.messages import UserError
from evalsite.cli.usage import VERSION, overview
from evalsite.config import home
from evalsite.server.logs import log_uncaught
from evalsite.storage.database import migrate_if_needed

# These either manage the schema themselves or have no use for it.
NO_SCHEMA = {"backup", "check", "makemigrations", "migrate", "restore", "showmigrations"}
# Their threads' database connections are closed by Python's last collection, so they must not skip it.
SERVERS = {"demo", "serve", "worker"}
SCHEDULE = ["recruit", "schedule"]
# Every command takes these, but listing them would bury its own.
DJANGOS_OPTIONS = {
    *("--force-color", "--no-color", "--pythonpath", "--settings"),
    *("--traceback", "--verbosity", "--version"),
}


class _Commands(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        command = super().fetch_command(subcommand)
        if type(command).__module__.startswith("evalsite."):
            command.suppressed_base_arguments = DJANGOS_OPTIONS
            if subcommand in SERVERS:
                command.requires_system_checks = "__all__"
        command.get_version = lambda: VERSION  # type: ignore[method-assign]
        command.execute = partial(_execute, subcommand, command.execute)  # type: ignore[method-assign]
        return command


def _execute(name: str, execute: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Open the home, and run a command. Help and mistaken options never get this far, so write nothing."""
    settings.SECRET_KEY = home.open_home(settings.HOME)
    if name not in NO_SCHEMA:
        migrate_if_needed()
    return execute(*arguments, **options)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    program = "manage.py" if Path(sys.argv[0]).name == "manage.py" else "refstudy"
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(overview(program))
        case ["version" | "--version"]:
            print(VERSION)
        case words:
            _run(program, words)


def _run(program: str, words: list[str]) -> None:
    # Searching freshly loaded libraries for garbage, over and over and again at exit, is slow and finds none.
    gc.set_threshold(10_000)
    if words[0] not in SERVERS:
        atexit.register(gc.freeze)
    home.is_deferred = True
    try:
        django.setup()
        if words[0] in SERVERS or words[:2] == SCHEDULE:
            log_uncaught()
        _Commands([program, *words]).execute()
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
