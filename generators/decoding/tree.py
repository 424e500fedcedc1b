"""Runs decoders side by side over one tree of prefixes, so that the network reads each prefix once.

Reading a value from a GPU makes the host wait for all the work queued there. So a step works with masks, and
then reads the sizes of everything in the next step at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from generators.decoders import Decoder
from generators.decoding.beam import BeamSearch
from generators.decoding.sampling import Sampling
from generators.errors import GeneratorError
from generators.models.rows import group_rows, true_places
from generators.models.speaker import BOS, Memory, Speaker

Search = BeamSearch | Sampling


class Branches(NamedTuple):
    """What the hypotheses of a step propose, with equal proposals merged into one new node."""

    parents: Tensor
    """In ascending order, a node of this step for each hypothesis."""
    tokens: Tensor
    """The token that continues each of `parents`."""
    new: Tensor
    """True once for each distinct pair of parent and token that goes on."""
    nodes: Tensor
    """In the hypotheses' own order, the new node of each that goes on."""


@torch.no_grad()
def decode(
    model: Speaker, memory: Memory, decoders: Sequence[Decoder], n: int, seeds: Sequence[int]
) -> list[Tensor]:
    """For each decoder, [B, n, max_length] tokens: words, then EOS unless cut, then PAD.

    There is one seed for each target. Beams come best first. Dropout is off whatever the model's mode.
    """
    if len(seeds) != len(memory[0]):
        raise ValueError(f"{len(memory[0])} targets need as many seeds, not {len(seeds)}")
    for decoder in decoders:
        decoder.check(n)
    length, device = model.config.max_length, memory[0].device
    if not len(seeds) or not decoders:
        return [torch.zeros(0, n, length, dtype=torch.long, device=device) for _ in decoders]
    searches = _searches(decoders, seeds, n, length, device)
    try:
        _grow(model, memory, searches)
    finally:
        # Autocast would hand the weights that it cast here, without gradients, to a loss that follows.
        torch.clear_autocast_cache()
    results = {decoder: sets for search in searches for decoder, sets in search.results().items()}
    return [results[decoder] for decoder in decoders]


def _searches(
    decoders: Sequence[Decoder], seeds: Sequence[int], n: int, length: int, device: torch.device
) -> list[Search]:
    nuclei = [decoder for decoder in decoders if decoder.q < 1]
    searches: list[Search] = [
        BeamSearch(decoder, len(seeds), n, length, device)
        if decoder.name in ("beam", "diverse-beam")
        else Sampling([decoder], seeds, n, length, device)
        for decoder in decoders
        if decoder not in nuclei
    ]
    return [*searches, Sampling(nuclei, seeds, n, length, device)] if nuclei else searches


def _grow(model: Speaker, memory: Memory, searches: list[Search]) -> None:
    """A node is a distinct live prefix of one target. Nodes stay in the order of their targets."""
    owners = torch.arange(len(memory[0]), device=memory[0].device)
    tokens = torch.full_like(owners, BOS)
    state, sizes, distinct = model.start(memory), [1], 1
    for time in range(model.config.max_length):
        rows = group_rows(owners, len(memory[0]), max(sizes))
        outputs, state = model.step(memory, state, tokens, rows, distinct)
        logits = model.logits(outputs, tokens == BOS)
        # Such rows are reported below. Until then they must not lead a search out of the vocabulary.
        broken = ~logits.amax(1, keepdim=True).isfinite()
        logits.masked_fill_(broken, 0)
        parents, words, going = zip(*(search.advance(logits, time) for search in searches), strict=True)
        branches = _merge(torch.cat(parents), torch.cat(words), torch.cat(going), logits.shape)
        per_target = _tally(owners[branches.parents], branches.new, len(memory[0]))
        used = _tally(branches.tokens, branches.new, model.config.vocabulary) > 0
        (faults, distinct, *counts), sizes = _read([broken, used, *going], per_target)
        if faults:
            raise GeneratorError("The model's scores are not numbers. Train it with a lower learning rate.")
        if not any(counts) or time == model.config.max_length - 1:
            return
        searches = _follow(searches, branches.nodes, going, counts)
        places = true_places(branches.new, sum(sizes))
        kept, tokens = branches.parents[places], branches.tokens[places]
        state = model.select(state, kept)
        memory, owners = _drop_finished_targets(memory, owners[kept], per_target > 0, sum(map(bool, sizes)))


def _merge(parents: Tensor, tokens: Tensor, going: Tensor, shape: torch.Size) -> Branches:
    """Do what `unique` would for the hypotheses that go on, in tensors whose sizes the host knows."""
    nodes, vocabulary = shape
    ended = nodes * vocabulary
    edges, order = (parents * vocabulary + tokens).masked_fill_(~going, ended).sort()
    new = (torch.diff(edges, prepend=edges[:1] - 1) > 0) & (edges < ended)
    numbers = torch.empty_like(order).scatter_(0, order, new.cumsum(0) - 1)
    return Branches((edges // vocabulary).clamp_(max=nodes - 1), edges % vocabulary, new, numbers)


def _tally(values: Tensor, wanted: Tensor, size: int) -> Tensor:
    """Count how often each number below `size` is among the `wanted` values."""
    return values.new_zeros(size).index_add_(0, values, wanted.long())


def _read(masks: Sequence[Tensor], sizes: Tensor) -> tuple[list[int], list[int]]:
    """Bring each mask's number of true values, and `sizes`, to the host in one copy."""
    numbers = torch.cat([torch.stack([mask.sum() for mask in masks]), sizes]).tolist()
    return numbers[: len(masks)], numbers[len(masks) :]


def _follow(
    searches: list[Search], nodes: Tensor, going: Sequence[Tensor], counts: list[int]
) -> list[Search]:
    """Hand each search its new nodes, and give the searches that have not finished."""
    shares = torch.split(nodes, [len(mask) for mask in going])
    for search, own, mask, count in zip(searches, shares, going, counts, strict=True):
        search.follow(own, mask, count)
    return [search for search, count in zip(searches, counts, strict=True) if count]


def _drop_finished_targets(memory: Memory, owners: Tensor, live: Tensor, count: int) -> tuple[Memory, Tensor]:
    # Copying an encoding costs more than attending to it once, so wait until half of it is idle.
    if 2 * count > len(live):
        return memory, owners
    places = true_places(live, count)
    return tuple(part.index_select(0, places) for part in memory), (live.cumsum(0) - 1)[owners]
