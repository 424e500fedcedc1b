"""Refstudy's commands and server, as processes."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MANAGE = Path(__file__).parent.parent / "manage.py"


def manage(*words: str) -> str:
    done = subprocess.run([sys.executable, MANAGE, *words], check=True, capture_output=True, text=True)
    return done.stdout.strip()


@contextmanager
def serving(application: list[str]) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        command = [
            sys.executable,
            "-W",
            "ignore",
            "-m",
            "uvicorn",
            *application,
            "--fd",
            str(listener.fileno()),
        ]
        options = ["--lifespan", "off", "--log-level", "critical"]
        with subprocess.Popen([*command, *options], pass_fds=[listener.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                process.kill()
