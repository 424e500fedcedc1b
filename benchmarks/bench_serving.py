"""How long 50 workers who never pause wait for an answer to be stored, on SQLite.

The peer is the same site under Django's own ASGI handler. Each is measured alone, and while a
researcher reloads a report without pause.
"""

import asyncio
import os
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from benchmarks.crowd import sign_in
from benchmarks.processes import manage, serving

WORKERS, ANSWERS_EACH = 50, 30
APPLICATIONS = {
    "Django's handler": ["--factory", "django.core.asgi:get_asgi_application"],
    "Refstudy": ["evalsite.asgi:application"],
}
STUDY = """
name = "{name}"
task = "locate"
dataset = "shapes"
splits = ["testA", "testB"]
systems = ["precise", "colour-only", "careless", "human"]
"""


async def work(client: httpx.AsyncClient, joined: dict[str, Any]) -> list[float]:
    step, headers, waits = joined["step"], {"Authorization": f"Bearer {joined['token']}"}, []
    for _ in range(ANSWERS_EACH):
        ratings = {question["name"]: 1 for question in step.get("questions", [])}
        body = {"step": step["id"], "answer": {"box": [1, 2, 30, 40], "ratings": ratings}}
        start = time.perf_counter()
        reply = await client.post("/api/answer/", json=body, headers=headers)
        waits.append(time.perf_counter() - start)
        step = reply.raise_for_status().json()["step"]
    return waits


async def reload_report(client: httpx.AsyncClient) -> None:
    (await client.get("/studies/demo-simulated/report/")).raise_for_status()


async def keep_reloading(client: httpx.AsyncClient) -> None:
    while True:
        await reload_report(client)


async def measure(url: str, key: str, signin: str, with_report: bool) -> list[float]:
    clients = [
        httpx.AsyncClient(base_url=url, timeout=120, trust_env=False, verify=False)
        for _ in range(WORKERS + 1)
    ]
    researcher = clients.pop()
    await sign_in(researcher, signin)
    await reload_report(researcher)
    joined = [
        (await client.post("/api/join/", json={"key": key, "consent": True})).json() for client in clients
    ]
    reloading = asyncio.create_task(keep_reloading(researcher) if with_report else asyncio.sleep(0))
    waits = await asyncio.gather(*map(work, clients, joined))
    reloading.cancel()
    return [wait for each in waits for wait in each]


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(REFSTUDY_HOME=home, DJANGO_SETTINGS_MODULE="evalsite.settings")
        manage("shell", "-c", "from evalsite.demo.studies import prepare_demo; prepare_demo()")
        for with_report in (False, True):
            worst = []
            for number, (label, application) in enumerate(APPLICATIONS.items()):
                name, file = f"load-{with_report}-{number}", Path(home) / "study.toml"
                file.write_text(STUDY.format(name=name))
                manage("study", "create", str(file))
                key = manage("study", "open", name).rpartition("/")[2]
                with serving(application) as url:
                    waits = asyncio.run(measure(url, key, manage("signin"), with_report))
                worst.append(statistics.quantiles(waits, n=100)[98])
                beside = "with a report" if with_report else "alone"
                print(f"{label}, {beside}: median {statistics.median(waits):.2f} s, p99 {worst[-1]:.2f} s")
            print(f"Ratio of p99: {worst[1] / worst[0]:.2f}")


if __name__ == "__main__":
    main()
