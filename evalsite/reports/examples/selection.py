"""Choosing a figure's targets, and saying how they were chosen and out of how many."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evalsite.corpus.lookup import split_order, splits_among
from evalsite.corpus.models import Dataset
from evalsite.crowd.seeded_order import lot
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.reports.examples.choice import Choice
from evalsite.reports.examples.results import TargetResults, described_by


class Chosen(NamedTuple):
    ref_ids: list[str]
    out_of: int
    sentence: str
    signed: dict[str, object]


class Pool:
    """The targets that some systems describe, in the dataset's order."""

    def __init__(self, dataset: Dataset, systems: Sequence[str], splits: Sequence[str]) -> None:
        rows = described_by(dataset, systems, splits).order_by("pk").values_list("source_id", "split")
        self.dataset, self.splits, self._split_of = dataset, splits, dict(rows)
        self.ref_ids = list(self._split_of)

    def in_words(self, kept: Sequence[str], which: str = "") -> str:
        """Name those that are kept of it, or refuse if none is."""
        if not kept:
            raise InputError(f"{_where(self.dataset, self.splits)} has no target{which}.")
        splits = sorted({self._split_of[each] for each in kept}, key=split_order)
        return f"the {counted(len(kept), 'target')} of {_where(self.dataset, splits)}{which}"


def _where(dataset: Dataset, splits: Sequence[str]) -> str:
    return f"{dataset} ({', '.join(splits)})" if splits else dataset.name


def splits_for(dataset: Dataset, choice: Choice) -> list[str]:
    """Give the splits to choose from. Targets that were chosen by hand are checked, and bring their own."""
    if not choice.ids:
        return choice.splits
    # PostgreSQL refuses even to look for a NUL.
    targets = dataset.targets.filter(source_id__in=[each for each in choice.ids if "\0" not in each])
    targets = targets.filter(split__in=choice.splits) if choice.splits else targets
    known = set(targets.values_list("source_id", flat=True))
    if unknown := [each for each in choice.ids if each not in known]:
        where = _where(dataset, choice.splits)
        raise InputError(f"{where} has no target with the ref_id {', '.join(unknown)}.", field="targets")
    return splits_among(targets)


def choose(
    dataset: Dataset,
    names: Mapping[str, str],
    splits: Sequence[str],
    choice: Choice,
    results: TargetResults | None,
) -> Chosen:
    """Choose the targets. `names` gives what the figure calls each system."""
    if choice.ids:
        return _by_hand(Pool(dataset, [], splits), choice)
    if results and choice.gap:
        return _by_gap(Pool(dataset, list(names)[:2], splits), choice, results, list(names.values()))
    return _at_random(Pool(dataset, list(names), splits), choice, results.covered() if results else None)


def _by_hand(pool: Pool, choice: Choice) -> Chosen:
    whole, size = pool.in_words(pool.ref_ids), len(pool.ref_ids)
    sentence = f"The figure shows {len(choice.ids)} of {whole}, chosen by hand, so it need not be typical."
    return Chosen(choice.ids, size, sentence, {"chosen": "hand", "of": size})


def _by_gap(pool: Pool, choice: Choice, results: TargetResults, names: Sequence[str]) -> Chosen:
    gaps = results.gaps(pool.ref_ids)
    whole = pool.in_words(list(gaps.index), f" with {results.label} for both {names[0]} and {names[1]}")
    # A system that never leads has its least bad targets, so that an experiment still gets its figure.
    ref_ids = list((gaps[gaps > 0] if gaps.iloc[0] > 0 else gaps).index[: choice.count])
    leads, leading = ("leads", "leading") if results.has_better_end else ("is higher", "being higher")
    how = f"{leads} by most" if gaps.iloc[0] > 0 else f"comes closest to {leading}"
    sentence = (
        f"Of {whole}, the figure shows the {len(ref_ids)} on which {names[0]} {how}, so it is not typical: "
        f"in all, {results.tally_in_words(gaps, names)}."
    )
    return Chosen(ref_ids, len(gaps), sentence, {"chosen": "largest-gap", "of": len(gaps)})


def _at_random(pool: Pool, choice: Choice, judged: set[str] | None) -> Chosen:
    kept = [each for each in pool.ref_ids if judged is None or each in judged]
    which = " with such texts" + f" and results in {choice.study}" * (judged is not None)
    if not pool.ref_ids:
        which = " that all of these systems describe"
    whole = pool.in_words(kept, which)
    ref_ids = sorted(kept, key=lambda each: lot(choice.seed, "examples", each))[: choice.count]
    sentence = f"Of {whole}, the figure shows {len(ref_ids)}, drawn at random with seed {choice.seed}."
    return Chosen(ref_ids, len(kept), sentence, {"chosen": "random", "seed": choice.seed, "of": len(kept)})
