"""The report of two studies side by side. Every estimate, gap and verdict is from a study's own report."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.figures import Chart, estimates
from analysis.replication.pairs import Pair, overall, pairs_of
from analysis.replication.sides import Side, differences, matched_systems, notes_on, require_comparable
from analysis.studies.common_tables import ESTIMATES_NOTE
from analysis.studies.report import Report, signed
from analysis.tables import Table, jsonable, span, wrapped

METHOD = (
    "A gap is A minus B, in points for a share, with its own study's interval and verdict. The change is the "
    "second study's gap minus the first's. Its interval is at 95% over a measure's pairs in a split, and is "
    "wider than it need be, since it takes no credit for the shared stimuli. The studies disagree if it "
    "leaves out 0. Otherwise they agree if both found a gap the same way."
)
Sides = tuple[Side, Side]


@dataclass(frozen=True)
class SideBySide(Report):
    def to_brief_text(self) -> str:
        """Print the answer, and the estimates and gaps on the main measure."""
        tables = [table for table in self.shown_tables if table.name != "beside_other_gaps"]
        more = ["Add --all for the other measures."] * (len(tables) < len(self.tables))
        return "\n\n".join([self._text(tables), *more])

    def to_text(self) -> str:
        return self._text(self.shown_tables)

    def _text(self, tables: list[Table]) -> str:
        summary = self.summary
        blocks = [
            map(wrapped, summary["warnings"]),
            [wrapped(summary["verdict"]), *(wrapped(each, "  ") for each in summary["findings"])],
            *([table.title, replace(table, notes=table.notes[:1]).body()] for table in tables),
            [wrapped(f"Note: {note}") for note in summary["notes"]],
            [f"Signature of {each['label']}: {each['signature']}" for each in summary["studies"]],
        ]
        return "\n\n".join(filter(None, map("\n".join, blocks)))


def side_by_side(first: Side, second: Side) -> SideBySide:
    """Compare two studies. Raises `NotComparable` if they have nothing in common, or are one study."""
    sides = first, second = _told_apart(first, second)
    require_comparable(first, second)
    matches, labels = matched_systems(first, second), (first.label, second.label)
    unlike, pairs = differences(first, second, matches), list(pairs_of(first, second, matches))
    main = [each for each in pairs if each.measure == first.report.measures[0]]
    warnings = _warnings(sides, unlike)
    notes = notes_on(first, second, matches)
    signature = " beside ".join(side.report.summary["signature"] for side in sides)
    values, (agreement, verdict) = _estimates(sides, matches), overall(main)
    summary = {
        "studies": [_about(side) for side in sides],
        "signature": signature,
        "same_study": not unlike,
        "differences": unlike,
        "warnings": warnings,
        "notes": notes,
        "systems": matches,
        "measure": first.report.measures[0].name,
        "agreement": agreement,
        "verdict": verdict,
        "findings": [each.sentence(labels) for each in main],
        "estimates": values.to_dict("records"),
        "comparisons": [_comparison(each, labels) for each in pairs],
    }
    parts = [
        *_estimate_parts(values, first),
        _gap_table("beside_gaps", "Gaps between systems", main, labels),
        _gap_table(
            "beside_other_gaps", "Gaps on the other measures", [p for p in pairs if p not in main], labels
        ),
    ]
    return SideBySide(
        jsonable(summary),
        signed(parts, Table, signature, notes, warnings),
        charts=signed(parts, Chart, signature, notes, warnings),
    )


def _told_apart(first: Side, second: Side) -> Sides:
    if first.label != second.label:
        return first, second
    marks = ["export" if side.is_export else "here" for side in (first, second)]
    one, other = marks if marks[0] != marks[1] else ("first", "second")
    return replace(first, label=f"{first.label} ({one})"), replace(second, label=f"{second.label} ({other})")


def _warnings(sides: Sides, unlike: list[str]) -> list[str]:
    own = [
        warning.replace(":", f" in {side.label}:", 1)
        for side in sides
        for warning in side.report.summary["warnings"]
    ]
    if len({side.report.summary["simulated"] for side in sides}) > 1:
        own.append("MIXED: one study is of people and one is simulated, so neither confirms the other.")
    return own + [" ".join(["NOT THE SAME STUDY: a change may come from what differs.", *unlike])] * bool(
        unlike
    )


def _about(side: Side) -> dict[str, Any]:
    kept = ("study", "signature", "simulated", "counts", "left_out", "sequential")
    return {"label": side.label} | {key: side.report.summary.get(key) for key in kept}


def _estimates(sides: Sides, matches: dict[str, str]) -> pd.DataFrame:
    ranked = [
        {
            (split, row["system"]): row
            for split, each in s.report.summary["splits"].items()
            for row in each["ranking"]
        }
        for s in sides
    ]
    rows = [
        [
            split,
            names[0],
            side.label,
            side.report.summary["simulated"],
            row["n"],
            row["value"],
            *row["interval"],
        ]
        for split in sides[0].report.summary["splits"]
        for names in matches.items()
        for side, name, own in zip(sides, names, ranked, strict=True)
        if (row := own.get((split, name)))
    ]
    numbers = ["estimate", "low", "high"]
    frame = pd.DataFrame(rows, columns=["split", "system", "study", "simulated", "n", *numbers])
    return frame.astype(dict.fromkeys(numbers, float))


def _estimate_parts(values: pd.DataFrame, side: Side) -> tuple[Table, Chart]:
    measure = side.report.measures[0]
    shown = [
        [
            split,
            system,
            study,
            "simulated" if simulated else "people",
            str(n),
            measure.printed(value),
            span(*ends, share=measure.is_share),
        ]
        for split, system, study, simulated, n, value, *ends in values.to_numpy().tolist()
    ]
    header = ["Split", "System", "Study", "Workers", "n", measure.label, "95% interval"]
    title, notes = f"{measure.title} in each study", [ESTIMATES_NOTE]
    points = values.assign(system=[f"{row[1]}, {row[2]}" for row in shown])
    scale = None if measure.is_share else measure.scale
    return (
        Table("beside", title, values, pd.DataFrame(shown, columns=header), 4, notes),
        estimates(points, name="beside", title=measure.title, notes=notes, scale=scale),
    )


def _comparison(pair: Pair, labels: tuple[str, str]) -> dict[str, Any]:
    gaps = [gap._asdict() | {"verdict": pair.verdict(gap)} for gap in pair.gaps]
    named = {"split": pair.split, "measure": pair.measure.name, "a": pair.a, "b": pair.b}
    return named | {"gaps": gaps, **pair.change._asdict(), "sentence": pair.sentence(labels)}


def _gap_table(name: str, title: str, pairs: list[Pair], labels: tuple[str, str]) -> Table | None:
    """List each pair in three rows: one for each study, and one for the change."""
    data, shown = [], []
    for pair in pairs:
        named = {"split": pair.split, "measure": pair.measure.name, "a": pair.a, "b": pair.b}
        start = [f"{pair.measure.label}, {pair.split}", f"{pair.a} \N{MINUS SIGN} {pair.b}"]
        for label, gap in zip(labels, pair.gaps, strict=True):
            data.append(named | {"study": label, **gap._asdict(), "verdict": pair.verdict(gap)})
            shown.append([*start, label, str(gap.n), *pair.printed(gap), pair.verdict(gap)])
        change = pair.change._asdict()
        data.append(named | {"study": "(change)", "verdict": change.pop("agreement")} | change)
        shown.append([*start, "(change)", "", *pair.printed(pair.change), pair.change.agreement])
    header = ["Measure", "A \N{MINUS SIGN} B", "Study", "n", "Gap", "Interval", "Verdict"]
    return (
        Table(name, title, pd.DataFrame(data), pd.DataFrame(shown, columns=header), 3, [METHOD])
        if pairs
        else None
    )
