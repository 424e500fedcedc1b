"""Beam search and diverse beam search (Vijayakumar et al.), of which it is the case with one group."""

import math

import torch
from torch import Tensor

from generators.decoders import Decoder
from generators.decoding.choices import best
from generators.models.rows import true_places
from generators.models.speaker import EOS, PAD


class BeamSearch:
    """Each target has [groups, width] slots. A slot is live, ended, or empty with a score of -inf.

    A hypothesis that ends keeps its slot, which is how the beam shrinks.
    """

    def __init__(self, decoder: Decoder, targets: int, n: int, length: int, device: torch.device) -> None:
        self.decoder, self.n = decoder, n
        self.groups, self.width = decoder.beams(n)
        shape = (targets, self.groups, self.width)
        self.sequences = torch.full((*shape, length), PAD, device=device)
        self.scores = torch.full(shape, -math.inf, dtype=torch.float32, device=device)
        self.scores[:, :, 0] = 0
        self.live = self.scores == 0
        self.nodes = torch.arange(targets, device=device)[:, None, None].expand(shape)
        self.places = true_places(self.live.flatten(), targets * self.groups)

    def advance(self, logits: Tensor, time: int) -> tuple[Tensor, Tensor, Tensor]:
        """Refill the slots that have not ended. Returns every slot's node, its token, and if it goes on."""
        scores, tokens = self._candidates(logits)
        each = scores.shape[2] // self.width
        picks = self._pick(scores, tokens)
        parents = picks // each
        nodes = self.nodes.gather(2, parents)
        self.scores = scores.gather(2, picks)
        tokens = tokens.gather(2, picks)
        self.sequences = self.sequences.take_along_dim(parents[..., None], dim=2)
        self.sequences[..., time] = tokens
        self.live = (tokens != EOS) & (tokens != PAD)
        if self.groups == 1:
            self._stop_settled_targets()
        return nodes.flatten(), tokens.flatten(), self.live.flatten()

    def follow(self, nodes: Tensor, going: Tensor, count: int) -> None:
        """Move the `count` slots that are `going` on to their new nodes. The others' nodes are never read."""
        self.nodes, self.places = nodes.view_as(self.live), true_places(going, count)

    def results(self) -> dict[Decoder, Tensor]:
        return {self.decoder: self._ranked()}

    def _ranked(self) -> Tensor:
        """Every group's best, then every group's second best and so on up to n, and those best first."""
        scores, order = self.scores.sort(dim=2, descending=True, stable=True)
        sequences = self.sequences.take_along_dim(order[..., None], dim=2).flatten(1, 2)
        scores, order = scores.flatten(1).sort(dim=1, descending=True, stable=True)
        found = scores > -math.inf
        turn = (order % self.width).masked_fill(~found, self.width)
        taken = turn.argsort(dim=1, stable=True)[:, : self.n].sort(dim=1).values
        members = torch.arange(self.n, device=order.device) % found.sum(1, keepdim=True)
        return sequences.take_along_dim(order.gather(1, taken.gather(1, members))[..., None], dim=1)

    def _candidates(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        """Total scores and tokens [B, groups, width * k]. An ended slot offers only itself, with PAD."""
        rows = logits.index_select(0, self.nodes.flatten()[self.places])
        log_probabilities = rows.div_(self.decoder.temperature).log_softmax(1)
        # Earlier groups penalise at most (groups - 1) * width tokens, so no other token can be picked.
        steps, words = best(log_probabilities, self.groups * self.width)
        scores = steps.new_full((*self.live.shape, steps.shape[1]), -math.inf)
        scores[..., 0].zero_()
        scores.flatten(0, 2)[self.places] = steps
        scores += self.scores[..., None]
        tokens = torch.full_like(scores, PAD, dtype=torch.long)
        tokens.flatten(0, 2)[self.places] = words
        return scores.flatten(2), tokens.masked_fill_(scores == -math.inf, PAD).flatten(2)

    def _pick(self, scores: Tensor, tokens: Tensor) -> Tensor:
        """The candidates [B, groups, width] that get the slots."""
        merits = scores.masked_fill((tokens == PAD) & (scores > -math.inf), math.inf)
        picks = []
        for group in range(self.groups):
            pick = merits[:, group].argsort(dim=1, descending=True, stable=True)[:, : self.width]
            picks.append(pick)
            if group + 1 < self.groups:
                repeats = tokens[:, group + 1 :, :, None] == tokens[:, group].gather(1, pick)[:, None, None]
                merits[:, group + 1 :] -= self.decoder.strength * repeats.sum(3)
        return torch.stack(picks, dim=1)

    def _stop_settled_targets(self) -> None:
        """Scores only fall, so nothing changes once n ended hypotheses are ahead of every live one."""
        leader = self.scores.masked_fill(~self.live, -math.inf).amax(2, keepdim=True)
        self.live &= (self.scores > leader).sum(2, keepdim=True) < self.n
