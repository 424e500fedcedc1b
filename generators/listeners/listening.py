"""Having a trained listener pick the object that each text describes."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from generators.checkpoints import read_best
from generators.errors import GeneratorError
from generators.examples import Example
from generators.features.extraction import Workplace
from generators.listeners.network import Network, Trials
from generators.listeners.siglip import Siglip
from generators.manifest import Manifest
from generators.queries import Choice, Query

BLEND = "blend"
"""Names the tensor of a checkpoint that holds the weights of the geometry scores and of SigLIP's."""
TIE = 1e-4
"""Scores closer than this are equal, since rounding can part those of two identical objects."""


class TrainedListener:
    """Loads the listener that a folder holds."""

    def __init__(self, folder: Path, place: Workplace, siglip: Siglip | None = None) -> None:
        self.manifest, _, weights = read_best(folder)
        if not (listening := self.manifest.listening):
            raise GeneratorError(f"{folder}: this model is a speaker, not a listener.")
        self._observer, self._siglip = place.observer, None
        self._network = network_from(self.manifest, weights)
        if self.manifest.settings.needs_pictures:
            if not listening.siglip:
                raise GeneratorError(f"{folder}: the training of this listener has not finished.")
            self._siglip, self._blend = siglip or Siglip(place, listening.siglip.revision), weights[BLEND]

    def listen(self, queries: Sequence[Query]) -> list[Choice]:
        """Chooses an object for each query, or none if several tie or the text is blank."""
        # The first thing stands where the target would, which no score depends on.
        examples = [
            Example(f"in {picture}", picture, width, height, things[0], things[1:], [text])
            for text, picture, width, height, things in queries
        ]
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
    """Turns the scores of sorted objects into choices among each example's target and others."""
    rows, made = iter(scores), []
    for each in examples:
        things = [each.target, *each.others]
        order = sorted(range(len(things)), key=things.__getitem__)
        places = torch.tensor(order).argsort()
        made += [_choose(next(rows)[places], text) for text in each.references]
    return made


def _choose(scores: Tensor, text: str) -> Choice:
    if not text.strip():
        return Choice(None, [1 / len(scores)] * len(scores))
    values = scores.tolist()
    least = max(values) - TIE
    best = [place for place, value in enumerate(values) if value >= least]
    return Choice(best[0] if len(best) == 1 else None, scores.double().softmax(0).tolist())


def accuracy(scores: Sequence[Tensor], examples: Sequence[Example]) -> float | None:
    return sum(each.chosen == 0 for each in choices(scores, examples)) / len(scores) if scores else None
