"""Refstudy's commands and server, as processes."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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


def button_press(browser: Any, link: str) -> dict[str, Any]:
    """What a browser sends with a form that has no fields, once it has opened the form's page."""
    origin = "/".join(link.split("/")[:3])
    return {"data": {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}, "headers": {"Origin": origin}}


def cost(folder: Path, *arguments: str) -> tuple[float, float]:
    """Python's CPU seconds and peak memory in GB, on SQLite with its home in `folder`."""
    environment = os.environ | {"REFSTUDY_HOME": str(folder / "home")}
    environment.pop("DATABASE_URL", None)
    command = [sys.executable, *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(output)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
