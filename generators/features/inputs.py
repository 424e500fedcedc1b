"""Examples as batches of tensors. Only a few dozen numbers a target stay in memory; the rest is on disk."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from generators.examples import Box, Example
from generators.features import geometry, pixels
from generators.features.extraction import Workplace, extract
from generators.features.resnet import CHANNELS, GRID, ResNet
from generators.features.store import Store, key_of
from generators.manifest import Scales
from generators.models.speaker import Features
from generators.settings import Settings

LIMIT = 6
"""In standard deviations. Another dataset may hold values that training never came near."""


class Inputs:
    """Making one extracts whatever the cache lacks. Without `scales`, they are fitted to these examples."""

    def __init__(
        self, examples: Sequence[Example], settings: Settings, scales: Scales | None, place: Workplace
    ) -> None:
        self.examples, self._settings, self._device = examples, settings, place.device
        digest = self._extract(scales.resnet if scales else None, place) if settings.uses_resnet else None
        facts = _facts(examples, settings, place)
        self.scales = scales or _fit(facts, [] if digest else examples, digest)
        mean, deviation = (np.array(each, np.float32) for each in (self.scales.mean, self.scales.deviation))
        self._facts = torch.from_numpy(((facts - mean) / deviation).clip(-LIMIT, LIMIT))
        numbers = {name: number for number, name in enumerate(self.scales.categories, 1)}
        self._categories = torch.tensor([numbers.get(each.target.category, 0) for each in examples])

    def batch(self, rows: Sequence[int]) -> Features:
        facts = self._facts[list(rows)].to(self._device)
        if self._settings.uses_resnet:
            return self._seen([self.examples[row] for row in rows], facts)
        # An unknown category, number 0, has no column. Each column is as strong as a few standardised facts.
        category = 3.0 * functional.one_hot(self._categories[list(rows)], len(self.scales.categories) + 1)
        target = torch.cat([facts, category[:, 1:].to(self._device)], 1)
        rivals = facts[:, geometry.OFFSETS].reshape(len(facts), geometry.NEIGHBOURS, -1)
        return Features(target, rivals)

    def _seen(self, examples: list[Example], facts: Tensor) -> Features:
        def read(store: Store, keys: list[bytes]) -> Tensor:
            return torch.from_numpy(store.read(keys)).to(self._device).float()

        keys = [key_of(each, each.target.box) for each in examples]
        crop = read(self._pooled, keys)
        target = torch.cat([crop, read(self._pooled, [key_of(x, _whole(x)) for x in examples]), facts], 1)
        if self._settings.arch == "lstm":
            return Features(target, crop[:, None])
        grids, side = read(self._grids, keys).permute(0, 3, 1, 2), self._settings.grid
        if side != GRID:
            grids = functional.interpolate(grids, side, mode="bilinear", align_corners=False)
        return Features(target, grids.flatten(2).transpose(1, 2))

    def _extract(self, digest: str | None, place: Workplace) -> str:
        name = self._settings.features
        network = ResNet(self._settings, digest, place)
        folder = place.cache / f"{name}-1-{network.digest[:16]}"
        self._pooled = Store(folder / "pooled", (CHANNELS[name],))
        self._grids = Store(folder / "grids", (GRID, GRID, CHANNELS[name]))
        # The plain LSTM never looks at the grid, which takes 49 times the space.
        stores = [self._pooled] if self._settings.arch == "lstm" else [self._pooled, self._grids]
        extract(((each, each.target.box) for each in self.examples), stores, network.look, place)
        extract(((each, _whole(each)) for each in self.examples), [self._pooled], network.look, place)
        return network.digest


def _whole(example: Example) -> Box:
    return 0, 0, example.width, example.height


def _facts(examples: Sequence[Example], settings: Settings, place: Workplace) -> NDArray[np.float32]:
    if settings.features == "pixels":
        return pixels.describe_all(examples, place)
    if not settings.location:
        return np.zeros((len(examples), 0), np.float32)
    return np.stack([np.array(geometry.describe(x, geometry.rivals(x)), np.float32) for x in examples])


def _fit(facts: NDArray[np.float32], categorised: Sequence[Example], resnet: str | None) -> Scales:
    deviation = facts.std(0, dtype=np.float64)
    return Scales(
        categories=sorted({each.target.category for each in categorised}),
        mean=facts.mean(0, dtype=np.float64).tolist(),
        deviation=np.where(deviation > 1e-6, deviation, 1).tolist(),
        resnet=resnet,
    )
