"""An installation on the drill's disk, whose processes are started again as systemd would."""

import asyncio
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg

from tests.faults import sandbox
from tests.faults.plan import Plan

DATABASE_URL = "postgres://drill@127.0.0.1:5432/postgres"
REFSTUDY = [sys.executable, "-m", "evalsite"]
STAFF = [sys.executable, "-m", "tests.faults.staff"]


class Server:
    def __init__(self, command: list[Any], log: Path, environment: dict[str, str]) -> None:
        self.command, self.log, self.environment = command, log, environment
        self.wanted = False
        self.crashes = 0

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.wanted = True

    def kill(self) -> None:
        """With its children, as when a machine or a container goes."""
        self.wanted = False
        with suppress(psutil.NoSuchProcess):
            first = psutil.Process(self.process.pid)
            first.suspend()
            for each in [*first.children(recursive=True), first]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        self.process.wait()

    async def keep(self) -> None:
        while True:
            await asyncio.sleep(1)
            if self.wanted and self.process.poll() is not None:
                # No command starts without its database, and says so.
                self.crashes += "Cannot open the database" not in self.log.read_text()[-600:]
                self.start()


class Installation:
    def __init__(self, plan: Plan, scratch: Path) -> None:
        self.scratch, self.disk = scratch, scratch / "disk"
        self.logs = Path(plan.logs or scratch / "logs")
        self.logs.mkdir(parents=True, exist_ok=True)
        self.has_postgres = plan.database == "postgresql"
        self.environment = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "OMP_NUM_THREADS": "1",
            "REFSTUDY_HOME": str(self.disk / "home"),
            "REFSTUDY_URL": "http://127.0.0.1:8001",
            "REFSTUDY_JOB_LEASE": "5",
            "REFSTUDY_JOIN_LIMIT": "1000",
            "REFSTUDY_LOG": "full",
        }
        self.stores: dict[str, Server] = {}
        if self.has_postgres:
            self.environment |= {"DATABASE_URL": DATABASE_URL, "REDIS_URL": "redis://127.0.0.1:6379/0"}
            redis = ["redis-server", "--bind", "127.0.0.1", "--save", "", "--dir", scratch]
            self.stores = self._servers({"postgresql": self._new_cluster(), "redis": redis})
        serve = [*REFSTUDY, "serve", "--no-worker", "--port"]
        self.ours = self._servers(
            {name: [*serve, str(port)] for name, port in plan.sites.items()}
            | {"job worker": ["nice", "-5", *REFSTUDY, "worker"]}
            | {"schedule": [*STAFF, "schedule"], "researcher": [*STAFF, "researcher", str(scratch)]}
        )
        self.servers = self.stores | self.ours

    def _servers(self, commands: dict[str, list[Any]]) -> dict[str, Server]:
        logs = {name: self.logs / f"{name.replace(' ', '-')}.log" for name in commands}
        for log in logs.values():
            log.write_text("")
        return {name: Server(command, logs[name], self.environment) for name, command in commands.items()}

    def _new_cluster(self) -> list[Any]:
        """Returns the command that serves it. PostgreSQL refuses to run as root, even a namespace's."""
        programs, data = sandbox.postgres_programs(), ["-D", f"{self.disk}/postgresql"]
        # With small segments the log soon needs a new one, so a full disk stops the whole server.
        options = ["--auth=trust", "--username=drill", "--encoding=UTF8", "--no-locale", "--wal-segsize=1"]
        initdb = [*sandbox.AS_ANOTHER_USER, f"{programs}/initdb", *data, *options]
        subprocess.run(initdb, env=self.environment, check=True, stdout=subprocess.DEVNULL)
        return [
            *sandbox.AS_ANOTHER_USER,
            f"{programs}/postgres",
            *data,
            "-h",
            "127.0.0.1",
            "-k",
            "",
            "-N",
            "200",
        ]

    def query(self, sql: str) -> list[Any]:
        if self.has_postgres:
            with psycopg.connect(DATABASE_URL) as postgres:
                return postgres.execute(sql).fetchall()
        with closing(sqlite3.connect(self.disk / "home" / "refstudy.sqlite3", timeout=30)) as sqlite:
            return sqlite.execute(sql).fetchall()

    async def number(self, sql: str) -> int:
        """Waits for the database if it is away."""
        while True:
            with suppress(psycopg.OperationalError, sqlite3.OperationalError):
                return int((await asyncio.to_thread(self.query, sql))[0][0])
            await asyncio.sleep(0.2)
