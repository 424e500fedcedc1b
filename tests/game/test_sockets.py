"""Real servers and real sockets."""

import asyncio
import json
from collections import Counter
from contextlib import ExitStack

import httpx
from websockets.asyncio.client import connect

from tests import samples
from tests.installation import Installation
from tests.services import ON_SERVICES


class Client:
    def __init__(self, web, site, key):
        reply = web.post(f"{site.url}/api/game/join/", json={"key": key, "consent": True})
        self.site, self.token, self.heard = site, reply.json()["token"], []

    async def enter(self):
        self.socket = await connect(f"ws://127.0.0.1:{self.site.port}/ws/game/", proxy=None)
        await self.send("hello", token=self.token)
        return await self.until("state")

    async def send(self, type, **fields):
        await self.socket.send(json.dumps({"type": type} | fields))

    async def until(self, type, stage=None):
        async with asyncio.timeout(60):
            while True:
                self.heard.append(message := json.loads(await self.socket.recv()))
                if message["type"] == type and stage in (None, (message.get("round") or {}).get("stage")):
                    return message

    async def arrive(self):
        await self.enter()
        await self.send("ready")
        self.round = (await self.until("state", "loading"))["round"]
        await self.send("shown", round=self.round["id"])
        await self.until("state", "speaking")


async def play_round(speaker, listener):
    # Neither of these may be passed on: see `RELAYED`.
    await speaker.send("pointer", point=[1, 1])
    await listener.send("pointer", point=[2, 2])
    await speaker.send("typing")
    await listener.until("typing")
    await speaker.send("say", round=speaker.round["id"], text="this block")
    await listener.until("state", "listening")
    await speaker.until("state", "listening")
    x, y, _, _ = speaker.round["target"]["box"]
    await listener.send("pointer", point=[3, 3])
    await speaker.until("pointer")
    await listener.send("click", round=listener.round["id"], point=[x + 9, y + 9])
    ends = [(await each.until("state", "ended"))["round"]["outcome"] for each in (speaker, listener)]
    assert ends == ["success", "success"]
    assert [m["point"] for each in (speaker, listener) for m in each.heard if "point" in m] == [[3, 3]]


async def crowd_plays(clients):
    await asyncio.gather(*(client.arrive() for client in clients))
    assert Counter(Counter(client.round["id"] for client in clients).values()) == {2: 45}
    seated = sorted(clients, key=lambda client: (client.round["id"], client.round["role"]))
    pairs = list(zip(seated[1::2], seated[::2], strict=True))
    await asyncio.gather(*(play_round(*pair) for pair in pairs))
    return pairs


async def restart_and_return(sites, client):
    sites[0].kill()
    sites[0].serve()
    client.site = sites[0]
    assert (await client.enter())["round"]["outcome"] == "success"
    first, client.site = client.socket, sites[-1]
    await client.enter()
    assert "elsewhere" in [json.loads(message)["type"] async for message in first]
    await client.socket.send("not json")
    assert (await client.until("refused"))["error"] == "invalid"
    client.token = "forged"
    client.socket = await connect(f"ws://127.0.0.1:{client.site.port}/ws/game/", proxy=None)
    await client.send("hello", token=client.token)
    assert (await client.until("refused"))["error"] == "token"


def test_ninety_arrivals_make_45_pairs_whose_rounds_outlive_a_crash(tmp_path, installation):
    with ExitStack() as stack:
        sites = [installation]
        if ON_SERVICES:
            sites.append(stack.enter_context(Installation(installation.home, **installation.env)))
        sites[0].run("import_dataset", "blocks", samples.write_unc(tmp_path, pictures=10))
        key = sites[0].open_game(name="rush", dataset="blocks", expressions=5).rpartition("/")[2]
        for site in sites:
            site.serve()
        web = stack.enter_context(httpx.Client(trust_env=False, timeout=60))
        clients = [Client(web, sites[number % len(sites)], key) for number in range(90)]

        async def everything():
            pairs = await crowd_plays(clients)
            assert any(a.site is not b.site for a, b in pairs) == ON_SERVICES
            await restart_and_return(sites, clients[0])

        asyncio.run(everything())
        status = json.loads(sites[0].run("game", "status", "rush", "--format", "json").stdout)
        assert (status["rounds"], status["verified"], status["players"]) == (45, 45, 90)
