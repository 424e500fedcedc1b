"""Ways to choose a token from rows of scores without sorting the vocabulary. Ties go to the lower id."""

from collections.abc import Callable, Sequence
from itertools import count

import torch
from torch import Tensor

# Float32 sums can fall just short of a mass that is exactly q.
_ROUNDING = 1e-6


def best(logits: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The scores and ids of each row's `k` best tokens, or of all if there are fewer, best first."""
    # topk orders equal scores as it likes, and differently on each device. So it is given whole numbers that
    # are in the order of the float32 scores and never equal. Adding 0 turns -0 into 0.
    bits = (logits + 0.0).view(torch.int32)
    bits ^= (bits >> 31).bitwise_and_(2**31 - 1)
    size = logits.shape[1]
    ranks = bits.long().mul_(size).sub_(torch.arange(size, device=logits.device))
    tokens = ranks.topk(min(k, size)).indices
    return logits.gather(1, tokens), tokens


def draw(cumulative: Tensor, uniforms: Tensor) -> Tensor:
    """The inverse distribution function of each row of cumulative weights, at a number in [0, 1)."""
    return torch.searchsorted(cumulative, uniforms[:, None] * cumulative[:, -1:], right=True).squeeze(1)


def least_masses(qs: Sequence[float], device: torch.device) -> Tensor:
    """Give the float32 sum that counts as reaching each q."""
    return torch.tensor([q * (1 - _ROUNDING) for q in qs], dtype=torch.float32, device=device)


def draw_from_nucleus(weights: Tensor, masses: Tensor, uniforms: Callable[[int], Tensor]) -> Tensor:
    """Draw from the fewest best tokens that reach each row's mass q; `uniforms(attempt)` is one a row.

    A token is in the nucleus if those ahead of it have less than q between them. If the one drawn is not,
    the nucleus lies among those ahead, so we draw again from them. That is exact, and takes about
    1 - ln(q) draws, each of which waits once for a GPU.
    """
    pending = torch.arange(len(weights), device=weights.device)
    ids = torch.arange(weights.shape[1], device=weights.device)
    chosen = torch.empty_like(pending)
    for attempt in count():
        tokens = draw(weights.cumsum(1), uniforms(attempt)[pending])[:, None]
        chosen[pending] = tokens[:, 0]
        own = weights.gather(1, tokens)
        weights = weights * ((weights > own) | ((weights == own) & (ids < tokens)))
        outside = (weights.sum(1) >= masses[pending]).nonzero().squeeze(1)
        if not len(outside):
            break
        pending, weights = pending[outside], weights.index_select(0, outside)
    return chosen
