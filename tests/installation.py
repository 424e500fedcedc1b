"""Refstudy as a user has it: commands and a server, each a process of its own."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg

MANAGE = Path(__file__).parent.parent / "manage.py"


class Installation:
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
        command = [sys.executable, str(MANAGE), *map(str, words)]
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

    def serve(self):
        """Start the server; after `kill`, on the same port."""
        self.server = self.start("serve", "--port", self.port)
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
        if url := self.env.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                return database.execute(sql.replace("?", "%s"), values).fetchall()
        with closing(sqlite3.connect(self.home / "refstudy.sqlite3", timeout=30)) as database:
            return database.execute(sql, values).fetchall()
