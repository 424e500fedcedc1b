"""What one drill does, and how much work that takes."""

import random
from argparse import ArgumentParser
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

DISK = "full disk"
SERVICES = ("mturk", "prolific")
REWARD, BONUS = "1.50", "0.25"
SIZE = (320, 240)
BLOCKS = {"red": (20, 30, 80, 100), "blue": (200, 100, 90, 110)}
ARRIVALS = 4
"""Workers who join the plain study at each beat."""


@dataclass(frozen=True)
class Plan:
    database: str
    kills: int
    seed: int
    minutes: float
    logs: str | None

    @property
    def faults(self) -> list[str]:
        """The four kinds take turns, and so do the two processes of a kind."""
        kinds = [cycle(self.sites), cycle(["schedule", "job worker"])]
        if self.database == "postgresql":
            kinds += [cycle(["postgresql"]), cycle(["redis"])]
        faults = [*map(next, islice(cycle(kinds), self.kills)), DISK]
        random.Random(self.seed).shuffle(faults)
        return faults

    @property
    def sites(self) -> dict[str, int]:
        """With their ports, which are free since the drill has a network of its own."""
        return {"web 1": 8001, "web 2": 8002} if self.database == "postgresql" else {"web": 8001}

    @property
    def beats(self) -> int:
        """Work is let in a little at each beat, so that it lasts through every fault on any machine."""
        return 3 * self.kills + 5

    @property
    def pictures(self) -> int:
        return max(32, self.beats)

    @property
    def studies(self) -> dict[str, dict[str, Any]]:
        boxes = {"systems": ["alpha"], "questions": []}
        paid = boxes | {"targets": 4, "batch": 4, "judgments": self.beats // 2 + 1}
        return {
            "plain": {
                "systems": ["alpha", "beta"],
                "targets": 32,
                "batch": 4,
                "judgments": self.beats // 4 + 2,
            },
            "pages": boxes | {"targets": self.beats, "batch": self.beats, "judgments": 2},
            **dict.fromkeys(SERVICES, paid),
        }

    @property
    def games(self) -> dict[str, dict[str, Any]]:
        # The pages' players wait for the beat, and must not be taken for idle.
        patient = {"round_seconds": 3600, "idle_seconds": 3600, "lobby_seconds": 30}
        return {
            "sockets": {"expressions": 1000, "give_up": 1000, "rounds": 8},
            "browsers": patient | {"rounds": self.beats // 3},
        }


def read_plan(words: list[str]) -> Plan:
    parser = ArgumentParser(
        "python -m tests.faults",
        description="Kill the servers and fill a small disk under load, then check that nothing was lost. "
        "It needs Linux with user namespaces, util-linux, Chromium, PostgreSQL, Redis and the extra [dev].",
    )
    add = parser.add_argument
    add("--database", choices=["postgresql", "sqlite"], default="postgresql", help="sqlite has no Redis")
    add("--kills", type=int, default=20, metavar="N", help="from 0 to 200 (default: 20)")
    add("--seed", type=int, default=1, help="decides the order of the faults")
    add("--minutes", type=float, default=10, help="after which it is stopped, and fails (default: 10)")
    add("--logs", metavar="FOLDER", help="keep the servers' output there")
    plan = Plan(**vars(parser.parse_args(words)))
    if not 0 <= plan.kills <= 200:
        parser.error("--kills must be from 0 to 200")
    return plan
