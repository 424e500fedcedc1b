"""What a table of scores says of its runs and tests, in its notes and in the write-up."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from analysis.experiments.comparisons import Entry
from analysis.experiments.grid import Grid
from analysis.stats.families import LEVEL
from analysis.tables import number
from analysis.writeup.document import listed, many


def sizes(grid: Grid) -> str:
    counts = [
        f"{split.title}, {many(len(split.pictures), 'target')} in {many(len(set(split.pictures)), 'picture')}"
        for split in grid.splits
    ]
    return f"n: {'; '.join(counts)}."


def runs(grid: Grid) -> list[str]:
    """Say how many runs stand behind each row, and where the luck of training is left out."""
    by_count: dict[int, list[str]] = {}
    for row in grid.rows:
        if len(row.runs) > 1 or row.trained:
            by_count.setdefault(len(row.runs), []).append(row.title)
    if not grid.has_runs:
        return [f"Each row is a single run, so {_luck(grid)} is left out of every interval and test."] * bool(
            by_count
        )
    if len({len(row.runs) for row in grid.rows}) == 1:
        return [f"Each score is the mean of {min(by_count)} runs with different seeds."]
    single = by_count.pop(1, [])
    counts = "; ".join(f"{count} for {listed(titles)}" for count, titles in by_count.items())
    notes = [f"Scores are means of runs with different seeds: {counts}."]
    if single:
        notes.append(f"There is a single run of {listed(single)}, so there {_luck(grid)} is left out.")
    return notes


def _luck(grid: Grid) -> str:
    return "the luck of training" if any(row.trained for row in grid.rows) else "the luck of seeds"


def allowed_for(grid: Grid) -> str:
    return "the draw of pictures" + f" and {_luck(grid)}" * grid.has_runs


def test(grid: Grid) -> str:
    family = "all the table's comparisons" if grid.one_family else "the comparisons of one score in one split"
    return f"Tests are two-sided and allow for {allowed_for(grid)}, with Holm's correction over {family}."


def marks(grid: Grid, symbols: Mapping[str, str]) -> str:
    """Explain each mark, and name the rows that could earn it, since one without it may not be tested."""
    tests = [
        f"{symbols[b.key]} {listed(a.title for a in grid.rows if b.key in a.against)} against {b.title}"
        for b in grid.rows
        if b.key in symbols
    ]
    return f"A mark shows a difference, either way, at p < {LEVEL}. The tests are: {'; '.join(tests)}."


def findings(grid: Grid, comparisons: Sequence[Entry]) -> Iterator[str]:
    """Give a sentence for each pair that differs anywhere, and one for all the others."""
    titles, alike = {row.key: row.title for row in grid.rows}, []
    for a, b in ((row.key, other) for row in grid.rows for other in row.against):
        own = [each for each in comparisons if (each["a"], each["b"]) == (a, b)]
        if parts := list(_verdicts(grid, own)):
            parts += ["not shown to differ elsewhere"] * (not all(each["differs"] for each in own))
            yield f"Against {titles[b]}, {titles[a]} is {'; '.join(parts)}."
        elif own:
            alike.append(f"{titles[a]} against {titles[b]}")
    if alike:
        yield f"No column shows a difference for {'; '.join(alike)}."
    yield f"The table {grid.name}_differences has every difference, with its interval and p."


def _verdicts(grid: Grid, comparisons: Sequence[Entry]) -> Iterator[str]:
    for (word, is_higher), score in product((("higher", True), ("lower", False)), grid.scores):
        gaps = [
            f"{number(abs(each['difference']), score.digits)} on {each['dataset']} {each['split']}"
            for each in comparisons
            if each["differs"] and each["score"] == score.name and (each["difference"] > 0) == is_higher
        ]
        if gaps:
            yield f"{word} in {score.label}, by {listed(gaps)}"
