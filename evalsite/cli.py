"""The `refstudy` command."""

import atexit
import gc
import io
import os
import sys

import django
from django.core.management import execute_from_command_line

from evalsite.database import migrate_if_needed
from evalsite.errors import InputError
from generators.errors import GeneratorError

# These either manage the schema themselves or have no use for it.
NO_SCHEMA = {"check", "help", "makemigrations", "migrate", "showmigrations", "version", "--version"}
# Their threads' database connections are closed by Python's last collection, so they must not skip it.
SERVERS = {"demo", "serve", "worker"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] or ["help"]
    # Searching freshly loaded libraries for garbage, over and over and again at exit, is slow and finds none.
    gc.set_threshold(10_000)
    if words[0] not in SERVERS:
        atexit.register(gc.freeze)
    try:
        django.setup()
        if words[0] not in NO_SCHEMA and not {"-h", "--help"} & set(words):
            migrate_if_needed()
        execute_from_command_line(sys.argv)
    except (InputError, GeneratorError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
