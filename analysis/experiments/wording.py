"""What a table of scores says of its runs and tests, in its notes and in the write-up."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from analysis.experiments.comparisons import Entry
from analysis.experiments.grid import Grid
from analysis.tables import gap_span, number, p_value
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
        by_count.setdefault(len(row.runs), []).append(row.title)
    if list(by_count) == [1]:
        return ["Each row is a single run, so the luck of training is left out of every interval and test."]
    if len(by_count) == 1:
        return [f"Each score is the mean of {min(by_count)} runs with different seeds."]
    single = by_count.pop(1, [])
    counts = "; ".join(f"{count} for {listed(titles)}" for count, titles in by_count.items())
    notes = [f"Scores are means of runs with different seeds: {counts}."]
    return notes + [
        f"The luck of training is left out for the single run of {listed(t)}." for t in [single] if t
    ]


def allowed_for(grid: Grid) -> str:
    return "the draw of pictures" + " and the luck of training" * any(len(row.runs) > 1 for row in grid.rows)


def test(grid: Grid) -> str:
    family = "all the table's comparisons" if grid.one_family else "the comparisons of one score in one split"
    return f"Tests are two-sided and allow for {allowed_for(grid)}, with Holm's correction over {family}."


def findings(grid: Grid, comparisons: Sequence[Entry]) -> Iterator[str]:
    """Give a sentence for each pair and score, with its verdict in every split."""
    titles = {row.key: row.title for row in grid.rows}
    for a, b in ((row.key, other) for row in grid.rows for other in row.against):
        for score in grid.scores:
            own = [each for each in comparisons if itemgetter("a", "b", "score")(each) == (a, b, score.name)]
            parts = [
                f"{verdict} on {listed(_gap(each, score.digits) for each in run)}"
                for verdict, run in groupby(sorted(own, key=_verdict), _verdict)
            ]
            if parts:
                yield f"In {score.label}, against {titles[b]}, {titles[a]} is {'; '.join(parts)}."


def _verdict(comparison: Entry) -> str:
    if not comparison["differs"]:
        return "not shown to differ"
    return "higher" if comparison["difference"] > 0 else "lower"


def _gap(comparison: Entry, digits: int) -> str:
    gap, p = number(comparison["difference"], digits), p_value(comparison["p_holm"])
    interval = gap_span(comparison["low"], comparison["high"], digits)
    tested = f"95% interval {interval}, p {p.replace('<', '< ') if '<' in p else f'= {p}'}"
    said = tested if comparison["p_holm"] >= 0 else "no test is possible"
    return f"{comparison['dataset']} {comparison['split']} ({gap}, {said})"
