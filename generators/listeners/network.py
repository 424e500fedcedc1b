"""The network that scores each object for a text, and the batches that it takes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from generators.examples import Example, Thing
from generators.listeners.layout import Scene, describe
from generators.manifest import Manifest
from generators.observer import Observer
from generators.tokens import model_tokens

GAP, UNKNOWN, FIRST_WORD = 0, 1, 2
POSITIONS = 12
SCENES_AT_ONCE = 32


class Batch(NamedTuple):
    """Some scenes' objects in one list, and their texts' tokens in another, with a gap after each text."""

    objects: Tensor
    tokens: Tensor
    lengths: Tensor
    together: Tensor
    """Whether each text and each object belong to the same scene."""
    meant: Tensor
    """The row of `objects` that each text describes, which only the loss may look at."""


class Trials:
    """Holds the examples' `references` as numbers, by scene. Trials are numbered in the order given."""

    def __init__(self, examples: Sequence[Example], manifest: Manifest) -> None:
        numbers = {word: number for number, word in enumerate(manifest.words, FIRST_WORD)}
        self._by_scene: dict[Scene, list[int]] = {}
        self._tokens: list[list[int]] = []
        self.meant: list[int] = []
        for example in examples:
            scene = Scene.of(example)
            for text in example.references:
                self._by_scene.setdefault(scene, []).append(len(self.meant))
                self.meant.append(scene.things.index(example.target))
                words = model_tokens(text)[: manifest.settings.max_length]
                self._tokens.append([*(numbers.get(word, UNKNOWN) for word in words), GAP])
        self._objects = describe(list(self._by_scene), manifest.scales.categories)
        self.groups = list(self._by_scene.values())

    def batch(self, scenes: Sequence[int] | NDArray[np.intp]) -> Batch:
        trials = [trial for scene in scenes for trial in self.groups[scene]]
        sizes = np.array([len(self._objects[scene]) for scene in scenes])
        places = np.arange(len(scenes))
        homes = places.repeat([len(self.groups[scene]) for scene in scenes])
        return Batch(
            torch.from_numpy(np.concatenate([self._objects[scene] for scene in scenes])).float(),
            torch.tensor([token for trial in trials for token in self._tokens[trial]]),
            torch.tensor([len(self._tokens[trial]) for trial in trials]),
            torch.from_numpy(homes[:, None] == places.repeat(sizes)),
            torch.from_numpy((sizes.cumsum() - sizes)[homes] + [self.meant[trial] for trial in trials]),
        )

    def in_order(self, observer: Observer) -> Iterator[tuple[list[int], Batch]]:
        for start in range(0, len(self.groups), SCENES_AT_ONCE):
            scenes = range(start, min(start + SCENES_AT_ONCE, len(self.groups)))
            yield [trial for scene in scenes for trial in self.groups[scene]], self.batch(scenes)
            observer.progress("Listening", scenes.stop, len(self.groups))

    def is_understood(self, trial: int) -> bool:
        return max(self._tokens[trial]) >= FIRST_WORD


class Network(nn.Module):
    """Scores an object by the product of its vector and the text's, which pools runs of three tokens."""

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        width, self._dropout = manifest.settings.width, manifest.settings.dropout
        [row] = describe([Scene(1, 1, (Thing("", (0, 0, 1, 1)),))], manifest.scales.categories)
        self.words = nn.Embedding(FIRST_WORD + len(manifest.words), width)
        self.positions = nn.Embedding(POSITIONS, width)
        for table in (self.words, self.positions):
            nn.init.normal_(table.weight, std=0.1)
        self.runs = nn.Linear(3 * width, width)
        self.text = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.objects = nn.Sequential(
            *(nn.Linear(row.shape[1], 2 * width), nn.ReLU(), nn.Dropout(self._dropout)),
            nn.Linear(2 * width, width),
        )

    def forward(self, batch: Batch) -> Tensor:
        """Gives `[texts, objects]`, with minus infinity for the objects of other scenes."""
        scores = self._read(batch.tokens, batch.lengths) @ self.objects(batch.objects).T
        return torch.masked_fill(scores, ~batch.together, -torch.inf)

    def _read(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        is_word, texts = tokens != GAP, torch.repeat_interleave(lengths)
        if self.training:
            tokens = tokens.masked_fill(is_word & (torch.rand(len(tokens)) < self._dropout / 4), UNKNOWN)
        positions = torch.arange(len(tokens)) - (lengths.cumsum(0) - lengths)[texts]
        # The list ends with a gap, so rolling it shows no text a word of another.
        runs = torch.stack([tokens.roll(1), tokens, tokens.roll(-1)], 1)[is_word]
        placed = self.positions(positions[is_word].clamp(max=POSITIONS - 1))
        hidden = functional.relu(self.runs(self.words(runs).flatten(1)) + placed) + self.words(runs[:, 1])
        pooled = hidden.new_zeros(len(lengths), hidden.shape[1]).index_add(0, texts[is_word], hidden)
        pooled = functional.dropout(pooled / lengths[:, None].sqrt(), self._dropout, self.training)
        read: Tensor = pooled + self.text(pooled)
        return read

    def scores(self, trials: Trials, observer: Observer) -> list[Tensor]:
        """Scores each trial's objects. A text with no known word gives them all the same score."""
        found = {}
        self.eval()
        with torch.no_grad():
            for numbers, batch in trials.in_order(observer):
                rows = self(batch)[batch.together].split(batch.together.sum(1).tolist())
                for trial, row in zip(numbers, rows, strict=True):
                    found[trial] = row if trials.is_understood(trial) else torch.zeros_like(row)
        return [found[trial] for trial in range(len(found))]
