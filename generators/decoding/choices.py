"""Ways to choose a token from rows of scores without sorting the vocabulary. Ties go to the lower id."""

import math
from collections.abc import Callable
from itertools import count

import torch
from torch import Tensor

# Float32 sums can fall just short of a mass that is exactly q.
_ROUNDING = 1e-6


def best(logits: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The scores and ids of each row's `k` best tokens, or of all if there are fewer, best first."""
    scores, tokens = logits.topk(min(k + 1, logits.shape[1]))
    # topk orders equal scores as it likes, and differently on each device.
    tied = ((scores[:, 1:] == scores[:, :-1]) & (scores[:, 1:] > -math.inf)).any(1)
    if tied.any():
        tokens[tied] = logits[tied].argsort(dim=1, descending=True, stable=True)[:, : tokens.shape[1]]
    return scores[:, :k], tokens[:, :k]


def draw(cumulative: Tensor, uniforms: Tensor) -> Tensor:
    """The inverse distribution function of each row of cumulative weights, at a number in [0, 1)."""
    return torch.searchsorted(cumulative, uniforms[:, None] * cumulative[:, -1:], right=True).squeeze(1)


def draw_from_nucleus(weights: Tensor, q: float, uniforms: Callable[[int], Tensor]) -> Tensor:
    """Draw from the fewest best tokens whose probability reaches `q`; `uniforms(attempt)` is one a row.

    A token is in the nucleus if those ahead of it have less than q between them. If the one drawn is not,
    the nucleus lies among those ahead, so we draw again from them. That is exact, and takes about
    1 - ln(q) draws.
    """
    pending = torch.arange(len(weights), device=weights.device)
    ids = torch.arange(weights.shape[1], device=weights.device)
    chosen = torch.empty_like(pending)
    for attempt in count():
        tokens = draw(weights.cumsum(1), uniforms(attempt)[pending])[:, None]
        chosen[pending] = tokens[:, 0]
        own = weights.gather(1, tokens)
        weights = weights * ((weights > own) | ((weights == own) & (ids < tokens)))
        outside = (weights.sum(1) >= q * (1 - _ROUNDING)).nonzero().squeeze(1)
        if not len(outside):
            break
        pending, weights = pending[outside], weights.index_select(0, outside)
    return chosen
