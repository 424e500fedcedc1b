"""Having a trained listener pick the object that each text describes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from generators.checkpoints import read_best
from generators.errors import GeneratorError
from generators.examples import Example, Thing
from generators.features.extraction import Workplace
from generators.listeners.layout import Scene
from generators.listeners.network import Network, Trials
from generators.listeners.siglip import Siglip
from generators.manifest import Manifest

BLEND = "blend"
"""Names the tensor of a checkpoint that holds the weights of the geometry scores and of SigLIP's."""
TIE = 1e-4
"""Scores closer than this are equal, since rounding can part those of two identical objects."""


class Choice(NamedTuple):
    chosen: Thing | None
    """None if several objects tie, or the text is blank."""
    is_target: bool
    probability: float
    """The target's."""


class TrainedListener:
    """Loads the listener that a folder holds. `checkpoint` is the sha256 of its weights."""

    def __init__(self, folder: Path, place: Workplace, siglip: Siglip | None = None) -> None:
        self.manifest, best, weights = read_best(folder)
        if not (listening := self.manifest.listening):
            raise GeneratorError(f"{folder}: this model is a speaker, not a listener.")
        self.checkpoint, self._observer, self._siglip = best.checkpoint, place.observer, None
        self._network = network_from(self.manifest, weights)
        if self.manifest.settings.needs_pictures:
            if not listening.siglip:
                raise GeneratorError(f"{folder}: the training of this listener has not finished.")
            self._siglip, self._blend = siglip or Siglip(place, listening.siglip.revision), weights[BLEND]

    def listen(self, examples: Sequence[Example]) -> list[Choice]:
        """Resolves every text in the examples' `references`, in their order."""
        scores = self._network.scores(Trials(examples, self.manifest), self._observer)
        if self._siglip:
            scores = [each @ self._blend for each in with_crops(scores, examples, self._siglip)]
        return choices(scores, examples)


def network_from(manifest: Manifest, weights: dict[str, Tensor]) -> Network:
    network = Network(manifest)
    network.load_state_dict({name: value for name, value in weights.items() if name != BLEND})
    return network


def with_crops(scores: Sequence[Tensor], examples: Sequence[Example], siglip: Siglip) -> list[Tensor]:
    """Gives `[objects, 2]` for each text: the geometry scores, and SigLIP's."""
    return [torch.stack(pair, 1) for pair in zip(scores, siglip.scores(examples), strict=True)]


def choices(scores: Sequence[Tensor], examples: Sequence[Example]) -> list[Choice]:
    scenes = ((Scene.of(each).things, each) for each in examples)
    heard = ((things, each.target, text) for things, each in scenes for text in each.references)
    return [_choose(row, *trial) for row, trial in zip(scores, heard, strict=True)]


def _choose(scores: Tensor, things: Sequence[Thing], target: Thing, text: str) -> Choice:
    if not text.strip():
        return Choice(None, False, 1 / len(things))
    values = scores.tolist()
    least = max(values) - TIE
    best = [thing for thing, value in zip(things, values, strict=True) if value >= least]
    chosen = best[0] if len(best) == 1 else None
    return Choice(chosen, chosen == target, scores.softmax(0).tolist()[things.index(target)])


def accuracy(made: Sequence[Choice]) -> float | None:
    return sum(each.is_target for each in made) / len(made) if made else None
