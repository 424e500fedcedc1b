"""How much of each split some outputs cover, and whether they seem meant for this dataset."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from evalsite.corpus.lookup import split_order

NEARLY_ALL = 0.9
BEYOND_CHANCE = 5
"""So many matches, all in one small split, are not chance, even in a dataset that lacks most of the ids."""


class Coverage(NamedTuple):
    split: str
    covered: int
    targets: int

    @property
    def share(self) -> str:
        # Rounded down, so that 100% always means every target.
        percent = 1000 * self.covered // self.targets / 10
        return f"{self.covered:,} ({percent:g}%)" if self.covered else "-"


def coverage_of(ids: Collection[str], split_by_id: Mapping[str, str]) -> list[Coverage]:
    sizes = Counter(split_by_id.values())
    covered = Counter(split_by_id[each] for each in ids if each in split_by_id)
    return [Coverage(split, covered[split], sizes[split]) for split in sorted(sizes, key=split_order)]


def fills_splits(coverage: Sequence[Coverage]) -> bool:
    """Say whether most of the covered targets are in splits that are nearly all covered."""
    in_full_splits = sum(each.covered for each in coverage if each.covered >= NEARLY_ALL * each.targets)
    return 2 * in_full_splits > sum(each.covered for each in coverage)


def looks_foreign(coverage: Sequence[Coverage], unknown: int) -> bool:
    """Datasets number their targets alike, so another's ids match here too, but by chance.

    Chance fills no split. It either misses, or scatters over the splits by their size, which favours
    train. A system run on part of a split, or of a few test splits, does neither.
    """
    matched = sum(each.covered for each in coverage)
    in_train = sum(each.covered for each in coverage if each.split == "train")
    size = sum(each.targets for each in coverage)
    if matched >= BEYOND_CHANCE and any(c.covered == matched and 10 * c.targets <= size for c in coverage):
        return False
    return not fills_splits(coverage) and (unknown > matched or matched / 2 < in_train < matched)
