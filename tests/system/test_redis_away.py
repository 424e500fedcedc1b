"""Processes that start while Redis is away, and that lose it later, find it by themselves."""

import asyncio
import select
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

from tests import samples
from tests.game.test_sockets import Client
from tests.installation import Installation

SCHEDULE = """
from evalsite.recruiting import schedule, syncing
import time
syncing.sync_all = lambda: print(time.time(), flush=True)
print("starting", flush=True)
schedule.run_schedule(seconds=0.5)
"""
HELD_SCHEDULE = """
from evalsite.recruiting import schedule, syncing
syncing.sync_all = lambda: input("syncing\\n")
schedule.run_schedule(seconds=0.5)
"""


@pytest.fixture
def port():
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def redis_on(port, folder):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            yield
        finally:
            server.kill()


def test_the_schedule_syncs_each_time_redis_comes(tmp_path, port):
    with Installation(tmp_path / "home", REDIS_URL=f"redis://127.0.0.1:{port}/0") as site:
        schedule = site.start("shell", "-v0", "-c", SCHEDULE)
        assert schedule.stdout.readline() == "starting\n"
        for _ in range(2):
            time.sleep(3)
            with redis_on(port, tmp_path):
                back = time.time()
                assert any(float(line) > back for line in schedule.stdout)


def test_a_worker_takes_more_tasks_after_redis_died_in_the_middle_of_one(tmp_path, port):
    with Installation(tmp_path / "home", REDIS_URL=f"redis://127.0.0.1:{port}/0") as site:
        schedule = site.start("shell", "-v0", "-c", HELD_SCHEDULE, stdin=subprocess.PIPE)
        for _ in range(3):
            with redis_on(port, tmp_path):
                assert select.select([schedule.stdout], [], [], 40)[0], "The worker has gone deaf."
                assert schedule.stdout.readline() == "syncing\n"
            # The task ends, and its acknowledgement fails.
            print(file=schedule.stdin, flush=True)
            time.sleep(1)


def test_players_on_two_servers_play_without_redis_and_see_each_other_type_each_time_it_comes(tmp_path, port):
    async def play(clients):
        await asyncio.gather(*(client.arrive() for client in clients))
        listener, speaker = sorted(clients, key=lambda client: client.round["role"])
        for _ in range(2):
            with redis_on(port, tmp_path):
                heard = asyncio.create_task(listener.until("typing"))
                while not heard.done():
                    await speaker.send("typing")
                    await asyncio.sleep(0.3)
                await heard
            # Whatever was on its way has arrived by the time of the reply.
            await asyncio.sleep(1)
            await listener.send("ping")
            await listener.until("pong")
        await speaker.send("say", round=speaker.round["id"], text="this block")
        assert (await listener.until("state", "listening"))["round"]["text"] == "this block"

    home, redis = tmp_path / "home", {"REDIS_URL": f"redis://127.0.0.1:{port}/0"}
    with Installation(home, **redis) as one, Installation(home, **redis) as two:
        one.run("import_dataset", "blocks", samples.write_unc(tmp_path, pictures=2))
        patient = {"lobby_seconds": 60, "idle_seconds": 600, "round_seconds": 600}
        key = one.open_game(name="apart", dataset="blocks", **patient).rpartition("/")[2]
        one.serve(), two.serve()
        with httpx.Client(trust_env=False, timeout=60) as web:
            asyncio.run(play([Client(web, site, key) for site in (one, two)]))
