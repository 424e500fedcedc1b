"""Workers who speak the HTTP protocol, and repeat a call until the server has spoken."""

import asyncio
import html
import random
import re
import secrets
import time
from contextlib import suppress
from itertools import count, cycle
from typing import Any

import httpx

from marketplace.standin import StandIn
from tests.faults.plan import ARRIVALS, Plan
from tests.faults.records import Answer, Json, Records


class Caller:
    def __init__(self, web: httpx.AsyncClient, records: Records, port: int) -> None:
        self.web, self.records, self.port = web, records, port
        self.headers: dict[str, str] = {}

    async def call(self, path: str, body: Json | None = None) -> httpx.Response:
        while True:
            with suppress(httpx.TransportError):
                reply = await self._attempt(path, body)
                if reply.status_code < 500 and reply.status_code != 429:
                    return reply
            self.records.failures["call"] += 1
            await asyncio.sleep(random.uniform(0.3, 0.8))

    async def _attempt(self, path: str, body: Json | None) -> httpx.Response:
        began, kind, sent = time.monotonic(), ("answer", self.port), 0

        async def trace(event: str, _: Any) -> None:
            nonlocal sent
            if path == "/api/answer/" and event == "http11.send_request_body.complete":
                sent += 1
                self.records.under_way[kind] += 1
                self.records.sent.set()

        url, method = f"http://127.0.0.1:{self.port}{path}", "POST" if body else "GET"
        try:
            reply = await self.web.request(
                method, url, json=body, headers=self.headers, extensions={"trace": trace}
            )
        finally:
            self.records.under_way[kind] -= sent
        if sent and reply.is_success:
            self.records.latest[kind] = max(self.records.latest[kind], began)
        return reply

    async def join(self, route: str, key: str) -> Json:
        body = {"key": key, "consent": True, "nonce": secrets.token_hex(16)}
        return dict((await self.call(f"/api/{route}/", body)).json())

    async def work(self, study: str, joined: Json) -> str:
        """Returns the completion code, if any. A step that came again gets another answer, and so shows."""
        step, self.headers = joined["step"], {"Authorization": f"Bearer {joined['token']}"}
        while step["kind"] != "done":
            await asyncio.sleep(random.uniform(0.1, 0.5))
            given = _answer_to(step)
            reply = await self.call("/api/answer/", {"step": step["id"], "answer": given})
            if reply.is_error:
                self.records.refused.append(reply.text)
                return ""
            self.records.answers.append(Answer(study, step["id"], step["text"], given))
            step = reply.json()["step"]
        return str(step["code"])


def _answer_to(step: Json) -> Json:
    if step["kind"] == "locate":
        return {"box": [random.randint(10, 100) for _ in range(4)]}
    return {"ratings": {each["name"]: random.choice(each["choices"])["value"] for each in step["questions"]}}


async def plain_crowd(web: httpx.AsyncClient, records: Records, plan: Plan, key: str) -> None:
    """After the last beat, more come than there is room for, until all are turned away."""
    ports = cycle(plan.sites.values())

    async def visit() -> bool:
        caller = Caller(web, records, next(ports))
        joined = await caller.join("join", key)
        return joined.get("error") != "full" and bool(await caller.work("plain", joined))

    async with asyncio.TaskGroup() as visits:
        for beat in range(1, plan.beats):
            await records.reach(beat)
            for _ in range(ARRIVALS):
                visits.create_task(visit())
    await records.reach(plan.beats)
    while any(await asyncio.gather(*(visit() for _ in range(30)))):
        pass


async def paid_crowd(
    web: httpx.AsyncClient, records: Records, plan: Plan, name: str, market: StandIn
) -> None:
    async def visit(worker: str, port: int) -> None:
        while not (address := await asyncio.to_thread(market.accept, worker)):
            await asyncio.sleep(0.5)
        caller = Caller(web, records, port)
        page = (await caller.call(httpx.URL(address).raw_path.decode())).raise_for_status().text
        [key], [action] = (re.findall(f'{attribute}="(.+?)"', page) for attribute in ("data-key", "action"))
        code = await caller.work(name, await caller.join("recruit/join", html.unescape(key)))
        fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.+?)"', page)) | {"code": code}
        await asyncio.to_thread(market.submit, worker, action, fields)
        records.handed_in.append(worker)

    # The two services' workers come at alternate beats.
    beats, ports = count(name == "mturk", 2), cycle(plan.sites.values())
    async with asyncio.TaskGroup() as visits:
        for number in range(plan.studies[name]["judgments"]):
            await records.reach(min(next(beats), plan.beats))
            visits.create_task(visit(f"A{name.upper()}{number}", next(ports)))
