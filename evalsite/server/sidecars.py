"""The processes that `serve` keeps beside the site."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error, close_old_connections

LOOK_SECONDS = 1


def keep_beside_site(words: list[str], is_needed: Callable[[], bool]) -> None:
    """Start this command once it is needed, and again if it dies. It must end when its input closes."""
    command = [sys.executable, "-m", "evalsite", *words, "--beside-site"]
    threading.Thread(target=_keep, args=[command, is_needed], daemon=True).start()


def _keep(command: list[str], is_needed: Callable[[], bool]) -> None:
    while True:
        time.sleep(LOOK_SECONDS)
        close_old_connections()
        # OSError: for the moment there is no memory, or no descriptor, to start a process with.
        with suppress(Error, OSError):
            if is_needed():
                with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
                    process.wait()
