"""The `refstudy` command."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path

import django
from django.core.management import BaseCommand, ManagementUtility, get_commands

from analysis.messages import UserError
from evalsite.cli.usage import VERSION, overview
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
        return command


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
    try:
        django.setup()
        if words[0] in SERVERS or words[:2] == SCHEDULE:
            log_uncaught()
        if words[0] in get_commands().keys() - NO_SCHEMA and not {"-h", "--help", "--version"} & set(words):
            migrate_if_needed()
        _Commands([program, *words]).execute()
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
