"""What the clients saw. The checks hold the database against this, never against Refstudy's own reports."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]


class Answer(NamedTuple):
    study: str
    step: str
    text: str
    given: Json


class Records:
    def __init__(self) -> None:
        self.beat = 0
        self.answers: list[Answer] = []
        self.moves: list[tuple[str, str, Any]] = []
        """Round, `say` or `click`, and the text or the point."""
        self.refused: list[str] = []
        self.handed_in: list[str] = []
        self.pages: list[Json] = []
        self.under_way: Counter[tuple[str, int]] = Counter()
        """By `answer` or `move`, and port: sent whole, and not answered yet."""
        self.sent = asyncio.Event()
        self.may_move = asyncio.Event()
        """Cleared just before a fault, so that the players' moves set off together with an answer."""
        self.may_move.set()
        self.poised: Counter[int] = Counter()
        self.latest: defaultdict[tuple[str, int], float] = defaultdict(float)
        """By the same: when the last that was acknowledged had been sent."""
        self.failures: Counter[str] = Counter()
        self.relayed_at = 0.0
        """When a signal last passed from one web process to the other, which takes Redis."""

    async def reach(self, beat: float) -> None:
        await until(lambda: self.beat >= beat, 0.1)


class Moves:
    """One player's say or click is acknowledged by the first state that shows it."""

    def __init__(self, records: Records, port: int) -> None:
        self.records, self.port = records, port
        self.pending: Json | None = None
        self.sent_at = 0.0

    def note_sent(self, message: Json) -> None:
        if message["type"] in ("say", "click"):
            self.pending, self.sent_at = message, time.monotonic()

    def note_state(self, state: Json) -> None:
        move, round = self.pending, state["round"]
        if not move or not round or round["id"] != move["round"]:
            return
        sent, shown = (move["text"], round["text"]) if "text" in move else (move["point"], round["click"])
        if shown is not None:
            self.records.moves.append((round["id"], move["type"], sent))
            self.records.latest["move", self.port] = self.sent_at
            self.pending = None


async def until(condition: Callable[[], object], every: float = 0.02) -> None:
    while not condition():
        await asyncio.sleep(every)
