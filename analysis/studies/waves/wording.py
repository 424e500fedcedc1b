"""What a report says of each wave, and of figures that rest on several."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from analysis.replication.agreement import AGREE, DISAGREE, UNKNOWN
from analysis.studies.findings import Finding, size_of
from analysis.studies.measures import Measure, Row
from analysis.studies.record import Record
from analysis.studies.waves.records import ACROSS, POOLED
from analysis.tables import gap_span, number
from analysis.writeup.document import listed, many

EXTENDED = (
    "EXTENDED: this study was extended after results were seen. Verdicts are each wave's own, and figures "
    "pooled over waves or compared across them are only estimates."
)
BIAS = {
    "difference": "Wave 1 stopped early on finding a difference, which tends to overstate the gap, and "
    "pooled figures carry that overstatement.",
    "futility": "Wave 1 gave up early on a small gap, which tends to understate it, and pooled figures carry "
    "that understatement.",
}
CROWDS = "Systems from different waves had different crowds, so compare them by their gaps."
OF_PROGRESS = ("INTERIM", "INCOMPLETE", "CHANGED")
"""The warnings that are one wave's own."""
AGREEMENTS = {
    AGREE: "the waves agree, as both found the same system {}",
    DISAGREE: "the waves disagree, as their gaps differ by more than chance explains",
    UNKNOWN: "we cannot tell if the waves agree",
}
MOST_SENTENCES = 3
"""Beyond this many pairs, the start of a report counts them and a table lists them."""


def named(waves: Sequence[int]) -> str:
    return f"wave{'s' * (len(waves) > 1)} {listed(map(str, waves))}"


def basis_in_words(row: Row) -> str:
    start = {POOLED: "pooled over ", ACROSS: "across "}.get(row["basis"], "")
    return start + named(row["waves"])


def warnings_of(whole: Record, own: Mapping[int, Sequence[str]], extended: str = EXTENDED) -> list[str]:
    """Give the whole study's warnings, and then those of each wave's `own` that concern it alone."""
    general = [each for each in whole.warnings() if not each.startswith(OF_PROGRESS)]
    return [*general, extended] + [
        each.replace(":", f" in wave {wave}:", 1)
        for wave, warnings in own.items()
        for each in warnings
        if each.startswith(OF_PROGRESS)
    ]


def pooling_note(whole: Record) -> str:
    said = (
        "Pooled figures are estimates and no verdicts, since the study was extended after results were seen. "
        "A target counts once for a system or a pair, from the first wave in which it was fully judged."
    )
    return f"{said} {BIAS[stopped]}" if whole.stopping and (stopped := whole.stopping.stopped) else said


def description(record: Record, added: Row | None) -> str:
    """Say what a wave judged. `added` is its entry in study.json, which the first wave lacks."""
    systems, targets = listed(record.design["systems"]), many(record.stimuli["ref_id"].nunique(), "target")
    if not added:
        stopping = f" {record.stopping.said('Wave 1')}" if record.stopping else ""
        return f"Wave 1 is the study as it opened, with {systems} on {targets}.{stopping}"
    start = f"Wave {added['wave']}"
    if not added["systems"]:
        return f"{start} is a replication, with {systems} on {targets} that no earlier result rests on."
    new = added["targets"] * len(record.design["splits"])
    which = f", of which {new:,} are new" if new else " of earlier waves"
    again = (
        " Between the earlier systems, it is no independent replication, since it returns to their targets."
    )
    return (
        f"{start} adds {listed(added['systems'])}, judged in one crowd with {listed(added['against'])} on "
        f"{targets}{which}.{again * (len(added['against']) > 1)}"
    )


def estimate_of(split: str, row: Row, measure: Measure, *, is_interim: bool) -> Finding:
    """Word a gap that is pooled or across waves, with its interval and with no verdict."""
    factor = -1 if measure.sign * row["difference"] < 0 else 1
    ahead, behind = (row["a"], row["b"])[::factor]
    where = basis_in_words(row) + ", whose crowds differ" * (row["basis"] == ACROSS)
    said = f"{where}, {ahead} and {behind} cannot be compared on any target"
    if row["n"]:
        size, interval = size_of(row, measure, factor * measure.sign)
        facts = f"95% interval {interval}; " * (not math.isnan(row["low"])) + many(row["n"], "target")
        said = f"{where}, the gap between {ahead} and {behind} is estimated at {size}"
        side = f" in favour of {ahead}" if measure.has_better_end else f", with {ahead} higher"
        said += side * bool(row["difference"]) + f" ({facts})"
    sentence = f"{'So far, on' if is_interim else 'On'} {measure.label.lower()} in {split}, {said}."
    return Finding(split, measure, ahead, behind, False, f"{said[0].upper()}{said[1:]}.", sentence)


def replication_in_words(rows: Sequence[Row], measure: Measure, *, is_interim: bool) -> list[str]:
    """Say whether a wave of more targets agrees with the earlier ones."""
    start = f"{'So far, on' if is_interim else 'On'} {measure.label.lower()}"
    if len(rows) > MOST_SENTENCES:
        counts = Counter(row["agreement"] for row in rows)
        tally = ", ".join(f"{word} ({counts[word]:,})" for word in AGREEMENTS if counts[word])
        return [f"{start}, its {len(rows):,} gaps were held against those of earlier waves: {tally}."]
    factor, digits = measure.gap_format
    return [
        f"{start} in {row['split']}, {AGREEMENTS[row['agreement']].format(measure.comparative)}. "
        f"Since wave {row['earlier_wave']}, "
        f"{row['a']} minus {row['b']} has changed by {number(factor * row['difference'], digits)}"
        f"{' points' * measure.is_share} {gap_span(factor * row['low'], factor * row['high'], digits)}."
        for row in rows
    ]
