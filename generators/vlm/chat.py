"""Asking a chat server many questions at once, and never paying twice for one."""

import hashlib
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from filelock import Timeout
from PIL import Image

from generators.observer import Observer
from generators.vlm.endpoints import check_endpoint
from generators.vlm.replies import Reply
from generators.vlm.reply_cache import ReplyCache

CONCURRENCY = 4
LOOK_SECONDS = 0.2


class Question(NamedTuple):
    """One request: a picture and some words."""

    prompt: str
    picture_key: object
    """All that decides the picture's pixels, as JSON, so that counting calls reads no picture."""
    picture: Callable[[], Image.Image]
    """Makes the picture, on another thread, and only if the reply is not cached."""
    parameters: Mapping[str, Any]
    """The protocol's, such as `temperature`, `seed` and `max_tokens`."""
    sample: int = 0
    """Tells apart requests that are otherwise the same, but are each to be drawn afresh."""
    reduced: Callable[[Reply], Reply] | None = None
    """Gives what is kept of the reply, if that must not be all of it."""


class Chat:
    """A model on a server, with the folder that keeps its replies. Only `ask` reaches the server."""

    def __init__(
        self, endpoint: str | None, model: str, folder: Path, concurrency: int = CONCURRENCY
    ) -> None:
        self.endpoint, self.model, self.concurrency = check_endpoint(endpoint), model, concurrency
        self.cache = ReplyCache(folder)
        self.paid: list[Reply] = []
        """The replies that this object got from the server."""

    def forecast(self, questions: Sequence[Question]) -> str:
        """Say how many calls `ask` would make."""
        keys = set(map(self._key, questions))
        calls = sum(self.cache.get(key) is None for key in keys)
        cached = f"{len(keys) - calls:,} of {len(keys):,} replies are cached"
        return f"This makes {_calls(calls)} to {self.model} at {self.endpoint}; {cached}."

    def usage(self) -> str:
        """Say what the calls so far have used."""
        read = sum(each.prompt_tokens or 0 for each in self.paid)
        written = sum(each.completion_tokens or 0 for each in self.paid)
        said = f"Made {_calls(len(self.paid))}, which used {read + written:,} tokens"
        said += f" ({read:,} prompt and {written:,} completion)."
        if unknown := sum(each.prompt_tokens is None for each in self.paid):
            said += f" That leaves out {_calls(unknown)} whose tokens the server did not report."
        return said

    def ask(self, questions: Sequence[Question], observer: Observer) -> list[Reply]:
        """Give each question's reply. However this ends, the replies that arrived are kept."""
        keys = [self._key(each) for each in questions]
        found = {key: reply for key in set(keys) if (reply := self.cache.get(key))}
        if lacking := {key: each for key, each in zip(keys, questions, strict=True) if key not in found}:
            try:
                found |= self._fetch_all(lacking, observer)
            except BaseException:
                observer.log(f"Stopped early, and kept every reply. {self.usage()}")
                raise
        return [found[key] for key in keys]

    def _key(self, question: Question) -> str:
        asked = [question.prompt, question.picture_key, dict(question.parameters), question.sample]
        return hashlib.sha256(
            json.dumps([self.endpoint, self.model, *asked], sort_keys=True).encode()
        ).hexdigest()

    def _fetch_all(self, questions: Mapping[str, Question], observer: Observer) -> dict[str, Reply]:
        from generators.vlm.connection import Connection

        stop, waiting, found = threading.Event(), iter(questions), dict[str, Reply]()
        running: dict[Future[Reply], str] = {}
        # Leaving the pool waits for the calls under way, since they are paid for whether or not we listen.
        with (
            closing(Connection(self.endpoint, self.model, stop)) as server,
            ThreadPoolExecutor(self.concurrency) as pool,
        ):
            try:
                while len(found) < len(questions):
                    observer.progress(server.stage, len(found), len(questions))
                    for key in islice(waiting, self.concurrency - len(running)):
                        running[pool.submit(self._fetch, key, questions[key], server.send, stop)] = key
                    for done in wait(running, LOOK_SECONDS, FIRST_COMPLETED).done:
                        found[running.pop(done)] = done.result()
            finally:
                stop.set()
        return found

    def _fetch(
        self, key: str, question: Question, send: Callable[[Question], Reply], stop: threading.Event
    ) -> Reply:
        """Get one reply, unless another job has got it meanwhile or is getting it now."""
        lock = self.cache.lock(key)
        while not stop.is_set():
            with suppress(Timeout), lock.acquire(timeout=LOOK_SECONDS):
                if (reply := self.cache.get(key)) is None:
                    self.paid.append(reply := send(question))
                    self.cache.put(key, reply := question.reduced(reply) if question.reduced else reply)
                return reply
        raise InterruptedError


def _calls(count: int) -> str:
    return f"{count:,} call{'s' * (count != 1)}"
