"""Decoders whose hypotheses do not compete: greedy, and sampling with temperature, top-k or nucleus.

Its random numbers are a function of a seed and a place, so that no batch or device can shift them.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from generators.decoders import Decoder
from generators.decoding.choices import best, draw, draw_from_nucleus
from generators.models.speaker import EOS, PAD

_STRIDE = 0x9E3779B97F4A7C15
_BITS = 24  # all that float32 holds, so that no number rounds up to 1


class Sampling:
    def __init__(self, decoder: Decoder, seeds: Sequence[int], n: int, length: int, device: torch.device):
        self.decoder = decoder
        self.keys = streams(seeds, n)
        self.sequences = torch.full((len(seeds), n, length), PAD, device=device)
        self.live = torch.arange(len(seeds) * n, device=device)
        self.nodes = self.live // n

    def advance(self, logits: Tensor, time: int) -> tuple[Tensor, Tensor]:
        """Give each live hypothesis a token. Returns the node and the token of those that go on."""
        if not len(self.live):
            return self.live, self.live
        tokens = self._choose(logits, time)
        self.sequences.flatten(0, 1)[self.live, time] = tokens
        going = (tokens != EOS).nonzero().squeeze(1)
        self.live = self.live[going]
        return self.nodes[going], tokens[going]

    def result(self) -> Tensor:
        return self.sequences

    def _choose(self, logits: Tensor, time: int) -> Tensor:
        def numbers(attempt: int) -> Tensor:
            return torch.from_numpy(uniforms(self.keys, time, attempt)).to(logits.device)[self.live]

        decoder = self.decoder
        if decoder.name == "greedy":
            return logits.index_select(0, self.nodes).argmax(1)
        distinct, row = torch.unique(self.nodes, return_inverse=True)
        logits = logits.index_select(0, distinct)
        if decoder.name == "top-k" and decoder.k < logits.shape[1]:
            scores, tokens = best(logits, decoder.k)
            rank = draw(scores.softmax(1).cumsum(1)[row], numbers(0))
            # A parallel cumulative sum can leave a sliver of rounding error to a banned token.
            return tokens[row, rank.minimum(scores.isfinite().sum(1)[row] - 1)]
        weights = logits.div_(decoder.temperature).softmax(1)
        if decoder.q < 1:
            return draw_from_nucleus(weights.index_select(0, row), decoder.q, numbers)
        return draw(weights.cumsum(1).index_select(0, row), numbers(0))


def streams(seeds: Sequence[int], n: int) -> NDArray[np.uint64]:
    """A key [B * n] for each member of each target's set."""
    keys = _mix(np.array(seeds, dtype=np.uint64))
    return _mix(keys[:, None] + np.arange(1, n + 1, dtype=np.uint64) * np.uint64(_STRIDE)).ravel()


def uniforms(keys: NDArray[np.uint64], time: int, attempt: int) -> NDArray[np.float32]:
    """A number in [0, 1) for each key."""
    counter = (attempt << 32) + time + 1
    bits = _mix(keys + np.uint64(counter * _STRIDE % 2**64)) >> np.uint64(64 - _BITS)
    return bits.astype(np.float32) / np.float32(2**_BITS)


def _mix(x: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's output function."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
