"""Runs decoders side by side over one tree of prefixes, so that the network reads each prefix once."""

from collections.abc import Sequence

import torch
from torch import Tensor

from generators.decoders import Decoder
from generators.decoding.beam import BeamSearch
from generators.decoding.sampling import Sampling
from generators.errors import GeneratorError
from generators.models.rows import group_rows
from generators.models.speaker import BOS, Memory, Speaker

Search = BeamSearch | Sampling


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
    searches: list[Search] = [
        BeamSearch(decoder, len(seeds), n, length, device)
        if decoder.name in ("beam", "diverse-beam")
        else Sampling(decoder, seeds, n, length, device)
        for decoder in decoders
    ]
    try:
        _grow(model, memory, searches)
    finally:
        # Autocast would hand the weights that it cast here, without gradients, to a loss that follows.
        torch.clear_autocast_cache()
    return [search.result() for search in searches]


def _grow(model: Speaker, memory: Memory, searches: list[Search]) -> None:
    """A node is a distinct live prefix of one target. Nodes stay in the order of their targets."""
    vocabulary, length = model.config.vocabulary, model.config.max_length
    owners = torch.arange(len(memory[0]), device=memory[0].device)
    tokens = torch.full_like(owners, BOS)
    state = model.start(memory)
    for time in range(length):
        outputs, state = model.step(memory, state, tokens, group_rows(owners, len(memory[0])))
        logits = model.logits(outputs, tokens == BOS)
        if not logits.amax(1).isfinite().all():
            raise GeneratorError("The model's scores are not numbers. Train it with a lower learning rate.")
        extensions = [search.advance(logits, time) for search in searches]
        edges = torch.cat([parents * vocabulary + words for parents, words in extensions])
        if not len(edges) or time == length - 1:
            return
        edges, nodes = torch.unique(edges, return_inverse=True)
        for search, own in zip(searches, nodes.split([len(words) for _, words in extensions]), strict=True):
            search.nodes = own
        parents, tokens = edges // vocabulary, edges % vocabulary
        state = tuple(part.index_select(0, parents) for part in state)
        memory, owners = _drop_finished_targets(memory, owners[parents])


def _drop_finished_targets(memory: Memory, owners: Tensor) -> tuple[Memory, Tensor]:
    live, renumbered = torch.unique(owners, return_inverse=True)
    # Copying an encoding costs more than attending to it once, so wait until half of it is idle.
    if 2 * len(live) > len(memory[0]):
        return memory, owners
    return tuple(part.index_select(0, live) for part in memory), renumbered
