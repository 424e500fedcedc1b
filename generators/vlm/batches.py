"""Putting many questions to a local model, in batches, so that a stopped job loses only the last batch."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from generators.decoders import Decoder
from generators.devices import Room, choose_device
from generators.observer import Observer
from generators.vlm.hub import find_files
from generators.vlm.local import LocalModel, Turn
from generators.vlm.replies import Reply
from generators.vlm.reply_cache import ReplyCache

CPU_ROWS, ACCELERATOR_ROWS = 4, 32
"""How many texts or hypotheses a batch has by default."""


class Shown(NamedTuple):
    """A target as the model meets it."""

    picture_key: object
    """All that decides the picture's pixels, as JSON."""
    picture: Callable[[], Image]
    seed: int


class Asked(NamedTuple):
    """What is the same for every target of a system."""

    prompt: str
    decoder: Decoder
    n: int
    max_tokens: int


class Batches:
    """A model with the folder that keeps its replies. It is loaded only if a reply is lacking."""

    def __init__(
        self, model: str, revision: str | None, *, tiles: bool, device: str, folder: Path, observer: Observer
    ) -> None:
        self.device = choose_device(device, observer)
        observer.progress("Fetching the model", 0, 0)
        self.files = find_files(model, revision)
        self.tiles, self.cache, self.observer = tiles, ReplyCache(folder), observer

    def ask(self, targets: Sequence[Shown], asked: Asked, batch_size: int | None = None) -> list[list[Reply]]:
        """Give `asked.n` replies for each target."""
        found = [self._cached(each, asked) for each in targets]
        lacking = [place for place, replies in enumerate(found) if not replies]
        if kept := len(targets) - len(lacking):
            self.observer.log(f"The replies for {kept:,} of {len(targets):,} targets are cached.")
        room = Room(batch_size or self._usual_size(asked), self.observer)
        while lacking:
            self.observer.progress(f"Describing ({asked.decoder})", len(targets) - len(lacking), len(targets))
            made = room.fit(partial(self._make, [targets[place] for place in lacking[: room.size]], asked))
            for place, replies in zip(lacking, made, strict=False):
                found[place] = replies
            del lacking[: len(made)]
        return found

    @cached_property
    def _model(self) -> LocalModel:
        model = LocalModel(self.files.folder, self.device, tiles=self.tiles)
        self.observer.log(f"Loaded revision {self.files.revision}: {model.fingerprint}.")
        return model

    def _make(self, targets: Sequence[Shown], asked: Asked, size: int) -> list[list[Reply]]:
        turns = [Turn(asked.prompt, each.picture(), each.seed) for each in targets[:size]]
        made = self._model.answer(turns, asked.decoder, asked.n, asked.max_tokens)
        for target, replies in zip(targets, made, strict=False):
            for key, reply in zip(self._keys(target, asked), replies, strict=True):
                with self.cache.lock(key):
                    self.cache.put(key, reply)
        return made

    def _cached(self, target: Shown, asked: Asked) -> list[Reply]:
        replies = [reply for key in self._keys(target, asked) if (reply := self.cache.get(key))]
        return replies if len(replies) == asked.n else []

    def _keys(self, target: Shown, asked: Asked) -> list[str]:
        seed = None if asked.decoder.name in ("greedy", "beam") else target.seed
        request = [self.files.revision, self.tiles, target.picture_key, seed, *map(str, asked)]
        return [hashlib.sha256(json.dumps([*request, each]).encode()).hexdigest() for each in range(asked.n)]

    def _usual_size(self, asked: Asked) -> int:
        each = asked.decoder.beams(asked.n)[1] if asked.decoder.name == "beam" else asked.n
        return max(1, (CPU_ROWS if self.device.type == "cpu" else ACCELERATOR_ROWS) // each)
