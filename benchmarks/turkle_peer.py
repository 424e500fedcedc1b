"""Turkle from PyPI, in an environment of its own since it needs another Django."""

import asyncio
import os
import re
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.crowd import browser
from benchmarks.meter import cpu_seconds

REQUIREMENTS = ["turkle==3.1.0", "gunicorn"]
ENVIRONMENT = Path(sys.prefix) / "turkle"
PYTHON = ENVIRONMENT / "bin" / "python"


def install() -> None:
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *REQUIREMENTS], check=True)


def cost_of_an_answer(tasks: int, assignments: int, workers: int, answers_each: int) -> float:
    """In CPU seconds. One process answers one request at a time, so none is lost to a locked database."""
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        database, url = Path(folder) / "turkle.sqlite3", f"http://127.0.0.1:{listener.getsockname()[1]}"
        env, here = os.environ | {"TURKLE_DATABASE": str(database)}, Path(__file__).parent
        prepare = [str(PYTHON), "turkle_site.py", *map(str, (tasks, assignments, workers + 1))]
        first, *sessions = subprocess.check_output(prepare, cwd=here, env=env, text=True).split()
        serve = [str(PYTHON), "-m", "gunicorn", "turkle_site", "--no-control-socket", "--log-level=error"]
        serve += [f"--bind=fd://{listener.fileno()}"]
        with subprocess.Popen(serve, cwd=here, env=env, pass_fds=[listener.fileno()]) as server:
            try:
                asyncio.run(_crowd(url, [first], 2))
                stored, before = _stored(database), cpu_seconds(server.pid)
                asyncio.run(_crowd(url, sessions, answers_each))
                spent = cpu_seconds(server.pid) - before
            finally:
                server.terminate()
        if (stored := _stored(database) - stored) != workers * answers_each:
            raise RuntimeError(f"Turkle stored {stored} of {workers * answers_each} answers.")
        return spent / stored


def _stored(database: Path) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return int(
            connection.execute("SELECT COUNT(*) FROM turkle_taskassignment WHERE completed").fetchone()[0]
        )


async def _crowd(url: str, sessions: list[str], answers: int) -> None:
    await asyncio.gather(*(_work(url, session, answers) for session in sessions))


async def _work(url: str, session: str, answers: int) -> None:
    """What a browser asks for, static files aside: the next task, its page, its frame, and the answer."""
    async with browser(url) as client:
        client.cookies.set("sessionid", session)
        for _ in range(answers):
            page = await client.get("/batch/1/accept_next_task/", follow_redirects=True)
            frame = re.findall(r'src="(/task/[^"]+)"', page.raise_for_status().text)[0]
            (await client.get(unescape(frame))).raise_for_status()
            form = {"csrfmiddlewaretoken": client.cookies["csrftoken"], "box": "1,2,30,40"}
            await client.post(page.url, data=form)
