"""Layers work on one row for each live token or hypothesis. Only attention needs them laid out in a grid."""

from typing import NamedTuple

import torch
from torch import Tensor


class Rows(NamedTuple):
    owners: Tensor
    """[N], ascending: the group that each row belongs to."""
    cells: Tensor
    """[N]: each row's place in the flattened grid."""
    groups: int
    most: int

    def spread(self, rows: Tensor) -> Tensor:
        """[N, W] -> [groups, most, W], with zeros where a group has fewer rows."""
        if len(rows) < self.groups * self.most:
            rows = rows.new_zeros(self.groups * self.most, rows.shape[1]).index_add_(0, self.cells, rows)
        return torch.unflatten(rows, 0, (self.groups, self.most))

    def collect(self, grid: Tensor) -> Tensor:
        """[groups, most, W] -> [N, W]."""
        rows = grid.flatten(0, 1)
        return rows if len(rows) == len(self.cells) else rows.index_select(0, self.cells)


def group_rows(owners: Tensor, groups: int, most: int | None = None) -> Rows:
    """Lay out rows by their ascending `owners`. Giving the largest group's size spares a wait for a GPU."""
    if most is None:
        most = int(torch.bincount(owners, minlength=groups).max())
    places = torch.arange(len(owners), device=owners.device) - torch.searchsorted(owners, owners)
    return Rows(owners, owners * most + places, groups, most)


def true_places(mask: Tensor, count: int) -> Tensor:
    """Give the places of a flat mask's `count` true values. Unlike `nonzero`, it does not wait for a GPU."""
    return (~mask).to(torch.uint8).argsort(stable=True)[:count]
