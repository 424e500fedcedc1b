"""Decoders whose hypotheses do not compete: greedy, and sampling with temperature, top-k or nucleus.

Its random numbers are a function of a seed and a place, so that no batch or device can shift them.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from generators.decoders import Decoder
from generators.decoding.choices import best, draw, draw_from_nucleus, least_masses
from generators.models.rows import true_places
from generators.models.speaker import EOS, PAD

_STRIDE = 0x9E3779B97F4A7C15
_BITS = 24  # all that float32 holds, so that no number rounds up to 1
_NUCLEUS_ATTEMPTS = 12  # whose numbers are sent to the device beforehand; more are rarely needed


class Sampling:
    """Runs one decoder, or several nuclei that differ only in q and so can share their attempts."""

    def __init__(
        self, decoders: Sequence[Decoder], seeds: Sequence[int], n: int, length: int, device: torch.device
    ) -> None:
        self.decoders = decoders
        self.keys = streams(seeds, n)
        self.sequences = torch.full((len(decoders), len(seeds), n, length), PAD, device=device)
        self.live = torch.arange(len(decoders) * len(self.keys), device=device)
        self.nodes = self.live % len(self.keys) // n
        self.masses = least_masses([decoder.q for decoder in decoders], device)
        self.numbers: list[Tensor] = []
        if decoders[0].name != "greedy":
            self._send_numbers(_NUCLEUS_ATTEMPTS if decoders[0].q < 1 else 1)

    def advance(self, logits: Tensor, time: int) -> tuple[Tensor, Tensor, Tensor]:
        """Give each live hypothesis a token. Returns their nodes, their tokens, and which of them go on."""
        tokens = self._choose(logits.index_select(0, self.nodes), time)
        self.sequences.flatten(0, 2)[self.live, time] = tokens
        return self.nodes, tokens, tokens != EOS

    def follow(self, nodes: Tensor, going: Tensor, count: int) -> None:
        """Move the `count` hypotheses that are `going` on to their new nodes."""
        places = true_places(going, count)
        self.live, self.nodes = self.live[places], nodes[places]

    def results(self) -> dict[Decoder, Tensor]:
        return dict(zip(self.decoders, self.sequences, strict=True))

    def _choose(self, logits: Tensor, time: int) -> Tensor:
        def numbers(attempt: int) -> Tensor:
            if attempt == len(self.numbers):
                self._send_numbers(_NUCLEUS_ATTEMPTS)
            return self.numbers[attempt][time][self.live % len(self.keys)]

        decoder = self.decoders[0]
        if decoder.name == "greedy":
            return logits.argmax(1)
        if decoder.name == "top-k" and decoder.k < logits.shape[1]:
            scores, tokens = best(logits, decoder.k)
            rank = draw(scores.softmax(1).cumsum(1), numbers(0))
            # A parallel cumulative sum can leave a sliver of rounding error to a banned token.
            return tokens.gather(1, rank.minimum(scores.isfinite().sum(1) - 1)[:, None])[:, 0]
        weights = logits.div_(decoder.temperature).softmax(1)
        if decoder.q < 1:
            return draw_from_nucleus(weights, self.masses[self.live // len(self.keys)], numbers)
        return draw(weights.cumsum(1), numbers(0))

    def _send_numbers(self, more: int) -> None:
        """Put every step's random numbers for `more` attempts on the device, in one copy."""
        attempts, times = range(len(self.numbers), len(self.numbers) + more), range(self.sequences.shape[3])
        table = np.array([[uniforms(self.keys, time, attempt) for time in times] for attempt in attempts])
        self.numbers.extend(torch.from_numpy(table).to(self.sequences.device))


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
