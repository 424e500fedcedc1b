"""Sockets in this process, while the database or Redis fails or a player misbehaves."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

import pytest
from asgiref.testing import ApplicationCommunicator
from channels.layers import InMemoryChannelLayer
from django.db import OperationalError, connection, connections
from django.utils import timezone

from evalsite.game import consumer, game_loop, messaging, play
from evalsite.game.models import Phrase
from evalsite.game.moves import Say
from tests.players import opened

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(game_loop, "PULSE", 0.01)
    monkeypatch.setattr(game_loop.Keeper, "running", {})
    monkeypatch.setattr(messaging, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(messaging, "channel_layers", {"default": InMemoryChannelLayer()})
    yield
    game_loop._database.submit(connections.close_all).result()


@pytest.fixture
def token(blocks):
    return play.join(opened().key)


class Socket(ApplicationCommunicator):
    async def send(self, type, **fields):
        await self.send_input({"type": "websocket.receive", "text": json.dumps({"type": type} | fields)})

    async def until(self, type):
        while True:
            frame = await self.receive_output(20)
            if (message := json.loads(frame["text"]) if "text" in frame else frame)["type"] == type:
                return message


@asynccontextmanager
async def socket_of(token):
    socket = Socket(consumer.PlayerSocket.as_asgi(), {"type": "websocket"})
    await socket.send_input({"type": "websocket.connect"})
    if token:
        await socket.send("hello", token=token)
        await socket.until("state")
    yield socket
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(20)


def away(*_):
    raise OperationalError("the database is away")


def test_a_move_is_not_acknowledged_if_a_later_one_undoes_their_shared_transaction(room):
    class Unlucky(Say):
        def make(self, *_):
            # As the database does on a full disk, or when its connection is lost.
            connection.connection.rollback()
            away()

    speaker, listener = room().pair()
    said = {"type": "say", "round": speaker.round["id"], "text": "the red one"}

    async def both():
        watch = game_loop.Keeper(speaker.seat.game)
        game_loop._database.submit(time.sleep, 0.05)
        moves = [(speaker.seat, Say(**said)), (listener.seat, Unlucky(**said))]
        return await asyncio.gather(
            *(watch.act(*move, timezone.now()) for move in moves), return_exceptions=True
        )

    (_, screens), error = asyncio.run(both())
    assert screens[0].state["round"]["text"] == "the red one"
    assert Phrase.objects.get(kind="player").text == "the red one"
    assert isinstance(error, OperationalError)


def test_a_socket_is_closed_unless_it_says_hello_in_time(token, monkeypatch):
    monkeypatch.setattr(consumer, "HELLO_SECONDS", 0.3)

    async def both():
        async with socket_of(token) as player, socket_of(None) as stranger:
            await stranger.send("ping")
            assert (await stranger.until("websocket.close"))["code"] == 4408
            await player.send("ping")
            await player.until("pong")

    asyncio.run(both())


def test_a_flood_of_moves_is_slowed_and_none_is_dropped(token):
    async def flood():
        async with socket_of(token) as player:
            began = time.monotonic()
            for _ in range(2 * consumer.MOVES_A_SECOND - 2):
                await player.send("rest")
            await player.send("nonsense")
            await player.until("refused")
            return time.monotonic() - began, player.future.done()

    made, act = [], play.act
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(play, "act", lambda *move: made.append(move) or act(*move))
        seconds, has_ended = asyncio.run(flood())
    assert (len(made), has_ended) == (18, False)
    assert seconds > 0.5


def test_a_move_that_cannot_be_stored_closes_the_socket_for_another_try(token, monkeypatch):
    async def move():
        async with socket_of(token) as player:
            monkeypatch.setattr(play, "seated", away)
            await player.send("ready")
            return await player.until("websocket.close")

    assert asyncio.run(move())["code"] == 4503


def test_who_was_active_is_remembered_until_a_pulse_gets_through(monkeypatch):
    async def pulse():
        watch = game_loop.Keeper(1)
        watch.active.add(7)
        with pytest.raises(OperationalError):
            await watch._pulse()
        return watch.active

    monkeypatch.setattr(play, "pulse", away)
    assert asyncio.run(pulse()) == {7}


def test_players_get_in_without_redis_and_hear_other_servers_once_it_is_back(token):
    layer = messaging.channel_layers["default"]

    async def refuse(*_):
        raise ConnectionError

    async def visit():
        with pytest.MonkeyPatch.context() as outage:
            outage.setattr(layer, "new_channel", refuse)
            outage.setattr(layer, "group_send", refuse)
            async with socket_of(token) as player:
                await messaging.post("elsewhere.1", {"type": "replaced"})
                await player.send("ready")
                assert (await player.until("state"))["phase"] in ("home", "lobby")
                outage.undo()
                while not layer.groups:
                    await asyncio.sleep(0.01)
                [name] = messaging.sockets
                relayed = {"type": "relay", "signal": {"type": "typing"}}
                await layer.group_send(messaging.SERVER, {"connection": name, "message": relayed})
                await player.until("typing")

    asyncio.run(visit())
