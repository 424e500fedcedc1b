"""A table of scores, with those of its differences, its runs and any unmatched published figures."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from string import ascii_lowercase
from typing import Any

import pandas as pd

from analysis.experiments import published, wording
from analysis.experiments.comparisons import Entry, cells_of, comparisons_of
from analysis.experiments.grid import Grid, Row, Score
from analysis.experiments.layout import Column, Line, column_of, laid_out
from analysis.studies.comparison_tables import AGREEMENT
from analysis.tables import MISSING, Table, gap_span, jsonable, number, p_value

MARKS = "*\N{DAGGER}\N{DOUBLE DAGGER}\N{SECTION SIGN}\N{PILCROW SIGN}" + ascii_lowercase
"""One for each row that others are tested against."""
COMPANIONS = ("_differences", "_runs", "_published")
"""What the names of the other tables add to the main one's."""
CORRECTED = "The intervals and p have that correction."
NO_SPREAD = "A dash means no spread to test: the two score alike in every picture, or there is only one."


def score_tables(grid: Grid) -> tuple[list[Table], dict[str, Any], list[str]]:
    """Give the tables with the main one first, their numbers for JSON, and the write-up's sentences."""
    cells, comparisons = cells_of(grid), comparisons_of(grid)
    beside, apart = published.beside_ours(grid), published.apart(grid)
    ours = [_main(grid, cells, comparisons, beside), _differences(grid, comparisons), _runs(grid, cells)]
    tables = [replace(each, signature=grid.signature, warnings=grid.warnings) for each in ours if each]
    if apart:
        tables.insert(1, apart)
    summary = {
        "splits": [
            {"dataset": each.dataset, "split": each.name, "n": len(each.pictures)}
            | {"pictures": len(set(each.pictures)), "left_out": each.left_out}
            for each in grid.splits
        ],
        "cells": cells,
        "comparisons": comparisons,
        "published": [entry for each in beside for entry in each.entries],
        "published_apart": apart.data.to_dict("records") if apart else [],
        "warnings": grid.warnings,
    }
    sentences = [*wording.runs(grid), wording.sizes(grid), *grid.notes, *grid.warnings]
    sentences += [wording.test(grid), *wording.findings(grid, comparisons)] if comparisons else []
    return tables, jsonable(summary), sentences


def _main(grid: Grid, cells: list[Entry], comparisons: list[Entry], beside: list[published.Placed]) -> Table:
    tested = {each["b"] for each in comparisons}
    marks = dict(zip([row.key for row in grid.rows if row.key in tested], MARKS, strict=False))
    earned: dict[tuple[str, Column], str] = defaultdict(str)
    for each in sorted(comparisons, key=lambda each: MARKS.index(marks[each["b"]])):
        earned[each["a"], column_of(each)] += marks[each["b"]] * each["differs"]
    digits = {score.name: score.digits for score in grid.scores}
    alone = [each for each in beside if each.row.system is None]
    lines = [published.line_of(each, beside, grid) for each in alone]
    data = [entry for each in alone for entry in each.entries]
    for row in grid.rows:
        own = [c | {"marks": earned[row.key, column_of(c)]} for c in cells if c["system"] == row.key]
        printed = {column_of(cell): _cell(cell, digits[cell["score"]]) for cell in own}
        under = [each for each in beside if each.row.system == row.key]
        lines += [Line(_labels(row) | {"Source": "ours" * bool(beside)}, printed)]
        lines += [published.line_of(each, beside, grid) for each in under]
        about = _about(row) | {"published": False, "source": None}
        data += [about | cell | {"runs": len(row.runs)} for cell in own]
        data += [entry for each in under for entry in each.entries]
    return _under_splits(grid, grid.name, grid.title, data, lines, _notes(grid, marks, beside))


def _notes(grid: Grid, marks: dict[str, str], beside: list[published.Placed]) -> list[str]:
    notes = (
        wording.runs(grid) + ["\N{PLUS-MINUS SIGN} is the standard deviation between runs."] * grid.has_runs
    )
    if marks:
        notes += [wording.marks(grid, marks), wording.test(grid)]
    notes += [wording.sizes(grid), *grid.notes]
    return [*notes, *published.sources_note(beside), *_matches(beside), *grid.remarks]


def _cell(cell: Entry, digits: int) -> str:
    spread = "" if math.isnan(cell["sd"]) else f" \N{PLUS-MINUS SIGN} {number(cell['sd'], digits)}"
    return f"{number(cell['value'], digits)}{spread}{cell['marks']}"


def _matches(beside: list[published.Placed]) -> list[str]:
    pairs = dict.fromkeys((e["dataset"], e["published_as"]) for each in beside for e in each.entries)
    named = "; ".join(f"{theirs} under {ours}" for ours, theirs in pairs if ours.lower() != theirs.lower())
    return [f"They are those of {named}."] if named else []


def _differences(grid: Grid, comparisons: list[Entry]) -> Table | None:
    if not comparisons:
        return None
    titles, scores = {row.key: row.title for row in grid.rows}, {score.name: score for score in grid.scores}
    shown = [_verdict(each, titles, scores[each["score"]]) for each in comparisons]
    notes = ["n counts targets.", *wording.runs(grid), wording.test(grid), CORRECTED, AGREEMENT]
    notes += ["Runs are paired by seed where they go back to the same trained model."] * grid.has_runs
    notes += [NO_SPREAD] * any(math.isnan(each["p"]) for each in comparisons)
    name, title = f"{grid.name}_differences", f"{grid.title} (differences)"
    return Table(name, title, pd.DataFrame(comparisons), pd.DataFrame(shown), 4, [*notes, *grid.notes])


def _verdict(comparison: Entry, titles: dict[str, str], score: Score) -> dict[str, str]:
    ours, theirs = comparison["runs_a"], comparison["runs_b"]
    return {
        "Split": f"{comparison['dataset']} {comparison['split']}",
        "Score": score.label,
        "A": titles[comparison["a"]],
        "B": titles[comparison["b"]],
        "n": str(comparison["n"]),
        "Runs": f"{ours} paired" if comparison["paired"] and ours > 1 else f"{ours}, {theirs}",
        "A - B": number(comparison["difference"], score.digits),
        "95% interval": gap_span(comparison["low"], comparison["high"], score.digits),
        "p": p_value(comparison["p_holm"]),
    }


def _runs(grid: Grid, cells: list[Entry]) -> Table:
    """Make the table of each run's own scores, with the interval of their mean."""
    digits = {score.name: score.digits for score in grid.scores}
    lines: list[Line] = []
    data: list[Entry] = []
    for row in grid.rows:
        own = {column_of(cell): cell for cell in cells if cell["system"] == row.key}
        for place, run in enumerate(row.runs):
            values = {column: cell["runs"][place]["value"] for column, cell in own.items()}
            printed = {column: number(value, digits[column[2]]) for column, value in values.items()}
            lines.append(
                Line(_labels(row) | {"Run": "as given" if run.seed is None else f"seed {run.seed}"}, printed)
            )
            about = _about(row) | {"stored_as": run.system, "seed": run.seed}
            data += [
                about | {key: own[c][key] for key in ("dataset", "split", "score", "n")} | {"value": v}
                for c, v in values.items()
            ]
        spans = {column: _span(cell, digits[column[2]]) for column, cell in own.items()}
        lines.append(Line(_labels(row) | {"Run": "95% interval"}, spans))
    notes = [f"An interval is that of the row's mean, and allows for {wording.allowed_for(grid)}."]
    notes += [*wording.runs(grid) * (not grid.has_runs), wording.sizes(grid), *grid.notes]
    return _under_splits(grid, f"{grid.name}_runs", f"{grid.title} (each run)", data, lines, notes)


def _span(cell: Entry, digits: int) -> str:
    low, high = (number(cell[end], digits) for end in ("low", "high"))
    return MISSING if math.isnan(cell["low"]) else f"[{low}, {high}]"


def _labels(row: Row) -> dict[str, str]:
    return {"Group": row.group, "System": row.label}


def _about(row: Row) -> Entry:
    return {"system": row.key, "group": row.group, "label": row.label}


def _under_splits(
    grid: Grid, name: str, title: str, data: list[Entry], lines: Sequence[Line], notes: list[str]
) -> Table:
    places = [(split.dataset, split.name) for split in grid.splits]
    return laid_out(name, title, data, lines, list(product(places, grid.scores)), notes)
