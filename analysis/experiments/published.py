"""Placing the figures that papers printed. They are only ever shown, and enter no test."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

from analysis.experiments.grid import Grid, PublishedRow
from analysis.experiments.layout import Column, Line, column_of, laid_out
from analysis.tables import Table, number

UNTESTED = "Published figures rest on their source's own targets and scoring, and enter no test."


class Placed(NamedTuple):
    """The figures of one published row that belong in one table."""

    row: PublishedRow
    group: str
    label: str
    entries: list[dict[str, Any]]


def beside_ours(grid: Grid) -> list[Placed]:
    """Give the figures whose split and score we have, for a dataset that is `published_as` theirs."""
    return _placed(grid, _matches(grid))


def apart(grid: Grid) -> Table | None:
    """Make a table of all other figures, under the names that their papers give the datasets."""
    splits: dict[str, dict[str, set[str]]] = {}
    for row in grid.published:
        for name, given in row.figures.items():
            for split, scores in given.items():
                splits.setdefault(name, {}).setdefault(split, set()).update(scores)
    matched = {column for column, _ in _matches(grid)}
    columns = [
        ((name, split), score)
        for name, own in splits.items()
        for split, score in product(own, [*grid.scores, *grid.other_scores])
        if score.name in own[split] and (name, split, score.name) not in matched
    ]
    if not (placed := _placed(grid, [((*place, score.name), place[0]) for place, score in columns])):
        return None
    notes = ["The experiment has no score of its own in these columns.", *sources_note(placed), *grid.remarks]
    data, lines = (
        [e for each in placed for e in each.entries],
        [line_of(each, placed, grid) for each in placed],
    )
    title = f"{grid.title} (published figures only)"
    return laid_out(f"{grid.name}_published", title, data, lines, columns, notes)


def line_of(placed: Placed, among: Sequence[Placed], grid: Grid) -> Line:
    sources, digits = (
        _sources(among),
        {score.name: score.digits for score in [*grid.scores, *grid.other_scores]},
    )
    source = "published" + f" [{sources.index(placed.row.source) + 1}]" * (len(sources) > 1)
    cells = {column_of(each): number(each["value"], digits[each["score"]]) for each in placed.entries}
    return Line({"Group": placed.group, "System": placed.label, "Source": source}, cells)


def sources_note(placed: Sequence[Placed]) -> list[str]:
    sources = _sources(placed)
    cited = [
        f"[{place}] " * (len(sources) > 1) + source.rstrip(".") for place, source in enumerate(sources, 1)
    ]
    return [f"Published in: {'; '.join(cited)}.", UNTESTED] if placed else []


def _sources(placed: Iterable[Placed]) -> list[str]:
    return list(dict.fromkeys(each.row.source for each in placed))


def _matches(grid: Grid) -> list[tuple[Column, str]]:
    return [
        ((split.published_as, split.name, score.name), split.dataset)
        for split, score in product(grid.splits, grid.scores)
        if split.published_as
    ]


def _placed(grid: Grid, columns: Sequence[tuple[Column, str]]) -> list[Placed]:
    """Pick the figures of these published columns, each to be shown under the dataset given with it."""
    ours, placed = {row.key: row for row in grid.rows}, []
    for row in grid.published:
        own = ours.get(row.system or "")
        group, label = row.group or (own.group if own else ""), row.label or (own.label if own else "")
        entries = [
            {"system": row.system, "group": group, "label": label, "published": True, "source": row.source}
            | {"dataset": dataset, "published_as": theirs, "split": split, "score": score, "value": value}
            for (theirs, split, score), dataset in columns
            if (value := row.figures.get(theirs, {}).get(split, {}).get(score)) is not None
        ]
        if entries:
            placed.append(Placed(row, group, label, entries))
    return placed
