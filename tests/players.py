"""Games on the sample dataset, and players who go through the real engine in this process."""

import itertools
import json
from datetime import timedelta

from django.utils import timezone

from evalsite.crowd import lifecycle
from evalsite.crowd.design_file import checked
from evalsite.game import play
from evalsite.game.design import GameDesign
from evalsite.game.models import Player, Round
from evalsite.game.moves import messages

NOWHERE = [320, 10]


def opened(**keys):
    given = {"name": "match", "dataset": "blocks", "splits": ["testA"]} | keys
    return lifecycle.open_subject(lifecycle.save_draft(checked(GameDesign, given)).design.name)


class Room:
    """Stands in for a server: it holds the sockets and the clock."""

    def __init__(self, game, monkeypatch):
        self.game, self.now = game, timezone.now()
        self.since = self.now
        self.gamers, self.sockets = {}, itertools.count()
        monkeypatch.setattr(timezone, "now", lambda: self.now)

    def join(self):
        return Gamer(self, play.join(self.game.key)).connect()

    def pair(self):
        """The speaker and the listener of a live round whose clock is running."""
        both = [self.join().ready(), self.join().ready()]
        return sorted((gamer.show() for gamer in both), key=lambda gamer: gamer.role, reverse=True)

    def deliver(self, screens):
        for screen in screens:
            if gamer := self.gamers.get(screen.connection):
                gamer.state = json.loads(json.dumps(screen.state))
                gamer.told.append(gamer.state)

    def wait(self, seconds, active=()):
        self.now += timedelta(seconds=seconds)
        versions = {socket: (g.seat.player, g.state["version"]) for socket, g in self.gamers.items()}
        self.deliver(play.pulse(self.game.pk, versions, [g.seat.player for g in active], self.since)[1])

    def play_until_paid(self, gamers, dice, finds=1):
        """All play at once, each at an uneven pace, and leave on getting their code."""
        while gamers := [gamer for gamer in gamers if gamer.seat.connection in self.gamers]:
            for gamer in dice.sample(gamers, len(gamers)):
                if dice.random() < 0.7:
                    gamer.take_a_step(finds=dice.random() < finds)
            self.wait(1, active=gamers)


class Gamer:
    def __init__(self, room, token):
        self.room, self.token, self.told = room, token, []
        self.seat = self.state = self.refusal = None

    def connect(self):
        self.seat, earlier, screens = play.connect(self.token, f"socket{next(self.room.sockets)}")
        self.room.gamers.pop(earlier, None)
        self.room.gamers[self.seat.connection] = self
        self.room.deliver(screens)
        return self

    def disconnect(self):
        self.room.gamers.pop(self.seat.connection, None)
        self.room.deliver(play.disconnect(self.seat))

    @property
    def round(self):
        return self.state["round"]

    @property
    def role(self):
        return self.round["role"]

    @property
    def player(self):
        return Player.objects.get(pk=self.seat.player)

    @property
    def stored(self):
        return Round.objects.get(key=self.round["id"])

    def send(self, type, **fields):
        move = messages.validate_json(json.dumps({"type": type} | fields))
        self.refusal, screens = play.act(self.seat, move, self.room.now)
        self.room.deliver(screens)
        return self

    def ready(self, alone=False):
        return self.send("ready", after=self.round and self.round["id"], alone=alone)

    def show(self):
        return self.send("shown", round=self.round["id"])

    def alone(self):
        """Start a round without waiting for anyone."""
        self.ready(alone=True)
        return self.show() if self.state["phase"] == "round" else self

    def say(self, text="that block"):
        return self.send("say", round=self.round["id"], text=text)

    def click(self, point):
        return self.send("click", round=self.round["id"], point=point)

    def find(self):
        x, y, width, height = self.stored.target.object.box
        return self.click([x + width / 2, y + height / 2])

    def miss(self):
        return self.click(NOWHERE)

    def report(self):
        return self.send("report", round=self.round["id"])

    def take_a_step(self, finds):
        """Do what the screen asks for, if anything."""
        phase, stage = self.state["phase"], self.round and self.round["stage"]
        if phase != "round" and self.state["you"]["code"]:
            self.send("rest").disconnect()
        elif phase in ("home", "result"):
            self.ready()
        elif stage == "loading":
            self.show()
        elif phase == "round" and (self.role, stage) == ("speaker", "speaking"):
            self.say()
        elif phase == "round" and (self.role, stage) == ("listener", "listening"):
            self.find() if finds else self.miss()

    def play_alone(self):
        """Describe and find, without fault, until nothing is left."""
        while self.alone().state["phase"] == "round":
            self.say() if self.role == "speaker" else self.find()
        return self
