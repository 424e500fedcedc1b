"""Refstudy as a user has it: commands and a server, each a process of its own."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

import psycopg
from psycopg.types.string import TextLoader

from benchmarks.processes import button_press
from tests.services import ON_SERVICES, new_database, services, until_exit

MANAGE = Path(__file__).parent.parent / "manage.py"


def sign_in(browser, link):
    """Open a sign-in link in an httpx client and press its button. Returns the page that this leads to."""
    browser.get(link).raise_for_status()
    return browser.post(link, follow_redirects=True, **button_press(browser, link))


class Installation:
    """On an empty home and the defaults, unless `environment` says otherwise. See `prepared`."""

    program = (sys.executable, str(MANAGE))
    serving_options = ()

    def __init__(self, home, **environment):
        self.home = home
        self.env = os.environ | {"REFSTUDY_HOME": str(home)} | environment
        self.env.pop("DJANGO_SETTINGS_MODULE", None)
        self.processes = []
        self.server = None
        self.port = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.communicate()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self, *words, **options):
        command = [*self.program, *map(str, words)]
        self.processes.append(
            subprocess.Popen(command, env=self.env, text=True, stdout=subprocess.PIPE, **options)
        )
        return self.processes[-1]

    def run(self, *words, ok=True):
        process = self.start(*words, stderr=subprocess.PIPE)
        out, err = process.communicate()
        assert (process.returncode == 0) == ok, out + err
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def serve(self, *options):
        """Start the server; after `kill`, on the same port."""
        self.server = self.start("serve", "--port", self.port, *self.serving_options, *options)
        self.port = int(re.search(r":(\d+)/", self.server.stdout.readline())[1])

    def kill(self):
        self.server.kill()
        self.server.wait()

    def open_study(self, tables="", **keys):
        """Create and open a study; `tables` is TOML to follow the keys. Returns the join link."""
        return self._open("study", {"task": "locate"} | keys, tables)

    def open_game(self, **keys):
        return self._open("game", keys, "")

    def _open(self, command, keys, tables):
        path = self.home / f"{keys['name']}.toml"
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
        path.write_text("\n".join([*lines, tables]))
        self.run(command, "create", path)
        return self.run(command, "open", keys["name"]).stdout.split()[-1]

    def query(self, sql, *values):
        """JSON comes back as text from either database."""
        if url := self.env.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                database.adapters.register_loader("jsonb", TextLoader)
                return database.execute(sql.replace("%", "%%").replace("?", "%s"), values).fetchall()
        with closing(sqlite3.connect(self.home / "refstudy.sqlite3", timeout=30)) as database:
            return database.execute(sql, values).fetchall()


@contextmanager
def prepared(home, **environment):
    """An installation with an empty, migrated database, on what this run tests: see tests/services.py."""
    with ExitStack() as stack:
        if ON_SERVICES:
            environment = stack.enter_context(services(like=_migrated().env["DATABASE_URL"])) | environment
        site = stack.enter_context(Installation(home, **environment))
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if ON_SERVICES:
            site.serving_options = ("--worker",)
        else:
            for path in _migrated().home.glob("refstudy.sqlite3*"):
                shutil.copy(path, home)
        yield site


@cache
def _migrated():
    home = Path(until_exit.enter_context(tempfile.TemporaryDirectory()))
    with Installation(home, **({"DATABASE_URL": new_database()} if ON_SERVICES else {})) as site:
        site.run("migrate")
    return site
