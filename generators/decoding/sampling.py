"""Decoders whose hypotheses do not compete: greedy, and sampling with temperature, top-k or nucleus."""

from collections.abc import Sequence

import torch
from torch import Tensor

from generators.decoders import Decoder
from generators.decoding.choices import best, draw, draw_from_nucleus
from generators.decoding.uniforms import streams, uniforms
from generators.models.speaker import EOS, PAD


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
