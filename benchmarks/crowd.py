"""Workers who go through a study over HTTP, and a site for them."""

import asyncio
import os
import random
import re
import secrets
import sqlite3
import ssl
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psycopg

from benchmarks.processes import MANAGE, button_press

STUDY = "large"
_UNUSED_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # each client would otherwise load the certificates


def browser(url: str) -> httpx.AsyncClient:
    return httpx.AsyncClient(base_url=url, timeout=300, trust_env=False, verify=_UNUSED_TLS)


async def sign_in(client: httpx.AsyncClient, link: str) -> None:
    """Open a sign-in link at the client's own site, and press its button."""
    link = str(client.base_url.join(httpx.URL(link.strip()).path))
    await client.get(link)
    reply = await client.post(link, **button_press(client, link))
    assert reply.is_redirect, "the link did not sign in"


@dataclass
class Site:
    url: str
    key: str
    pid: int
    env: dict[str, str]

    def stored_answers(self) -> int:
        sql = "SELECT COUNT(*) FROM studies_answer"
        if url := self.env["DATABASE_URL"]:
            with psycopg.connect(url) as database:
                return int(database.execute(sql).fetchall()[0][0])
        with closing(sqlite3.connect(Path(self.env["REFSTUDY_HOME"]) / "refstudy.sqlite3")) as file:
            return int(file.execute(sql).fetchone()[0])


@contextmanager
def site(slots: int, filled: float = 0, database_url: str = "") -> Iterator[Site]:
    """`refstudy serve` on a new home, with one open study of the paper's design."""
    with TemporaryDirectory() as home:
        env = os.environ | {
            "REFSTUDY_HOME": home,
            "DATABASE_URL": database_url,
            "REDIS_URL": "",
            "REFSTUDY_URL": "",
        }
        make = [sys.executable, "-m", "benchmarks.large_study", STUDY, str(slots), f"--filled={filled}"]
        key = subprocess.check_output(make, env=env, text=True).strip()
        serve = [sys.executable, str(MANAGE), "serve", "--port=0"]
        with subprocess.Popen(serve, env=env, text=True, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                yield Site(re.findall(r"http://[\d.:]+", server.stdout.readline())[0], key, server.pid, env)
            finally:
                server.terminate()


@dataclass
class Crowd:
    site: Site
    pictures: bool = False
    think: tuple[float, float] | None = None
    """The least and the most seconds that a step takes. None for no pause."""
    waits: list[float] = field(default_factory=list)
    """For each acknowledged answer."""
    statuses: Counter[int] = field(default_factory=Counter)
    at_work: int = 0
    most_at_once: int = 0

    async def run(self, workers: int) -> None:
        """They all arrive at once, and each does one assignment."""
        await asyncio.gather(*(self._work(random.Random(number)) for number in range(workers)))

    async def _work(self, chance: random.Random) -> None:
        async with browser(self.site.url) as client:
            entry = {"key": self.site.key, "consent": True, "nonce": secrets.token_hex(16)}
            reply = await self._ask(client, "/api/join/", entry)
            client.headers["Authorization"] = f"Bearer {reply.json()['token']}"
            self.at_work += 1
            self.most_at_once = max(self.most_at_once, self.at_work)
            while (step := reply.json()["step"])["kind"] != "done":
                if self.pictures and step["kind"] == "locate":
                    await self._ask(client, step["image"]["url"])
                if self.think:
                    await asyncio.sleep(chance.uniform(*self.think))
                ratings = {question["name"]: 1 for question in step.get("questions", [])}
                answer = {"ratings": ratings} if ratings else {"box": [1, 2, 30, 40]}
                start = time.perf_counter()
                reply = await self._ask(
                    client, "/api/answer/", {"step": step["id"], "answer": answer, "seconds": 3}
                )
                self.waits.append(time.perf_counter() - start)
            self.at_work -= 1

    async def _ask(self, client: httpx.AsyncClient, path: str, body: Any = None) -> httpx.Response:
        """Like the page, it waits when it is told to. Every reply is counted."""
        while True:
            reply = await client.request("POST" if body else "GET", path, json=body)
            self.statuses[reply.status_code] += 1
            if "Retry-After" not in reply.headers:
                return reply.raise_for_status()
            await asyncio.sleep(float(reply.headers["Retry-After"]))
