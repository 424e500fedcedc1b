"""Each comparison's verdict, as a plain sentence that names the leader first."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.stats.families import LEVEL
from analysis.studies.measures import Measure
from analysis.tables import gap_end, p_value

VERBS = {"better": ("did better", "does better", "leads"), "higher": ("was higher", "is higher", "is higher")}


class Finding(NamedTuple):
    split: str
    measure: Measure
    ahead: str
    behind: str
    is_clear: bool
    """Whether the study can tell that `ahead` does better."""
    verdict: str
    """The sentence without its measure and split."""
    sentence: str


def is_interim(warnings: Sequence[str]) -> bool:
    return any(warning.startswith("INTERIM") for warning in warnings)


def findings_of(
    splits: Mapping[str, Mapping[str, Any]],
    measures: Sequence[Measure],
    warnings: Sequence[str],
    wave: int = 0,
) -> list[Finding]:
    """Word each comparison. `wave` is given if the results are those of one wave of an extended study."""
    known = {measure.name: measure for measure in measures}
    start = "So far, on" if is_interim(warnings) else "On"
    if wave:
        start = f"So far in wave {wave}, on" if is_interim(warnings) else f"In wave {wave}, on"
    found, whole = [], "wave" if wave else "study"
    for split, results in splits.items():
        for row in results["comparisons"]:
            measure = known[row["measure"]]
            # With a factor of -1, B's lead over A is told in place of A's over B.
            factor = -1 if measure.sign * row["difference"] < 0 else 1
            ahead, behind = (row["a"], row["b"])[::factor]
            is_clear = bool(row["p_holm"] < LEVEL)
            lead = _lead(row, measure, factor * measure.sign, corrected=len(results["systems"]) > 2)
            did, does, leads = VERBS[measure.comparative]
            verdict = alone = f"{ahead} {did} than {behind} {lead}."
            if not is_clear:
                doubt = f"{ahead} {leads} {lead}" if abs(row["difference"]) > 0 else lead
                verdict = f"this {whole} cannot tell whether {ahead} or {behind} {does}: {doubt}."
                alone = f"T{verdict[1:]}"
            sentence = f"{start} {measure.label.lower()} in {split}, {verdict}"
            found.append(Finding(split, measure, ahead, behind, is_clear, alone, sentence))
    return found


def size_of(row: Mapping[str, Any], measure: Measure, sign: int) -> tuple[str, str]:
    """Print a comparison's gap with its unit, and its interval, both times `sign`."""
    factor, digits = measure.gap_format
    gap, *ends = (sign * factor * row[key] for key in ("difference", "low", "high"))
    unit = "percentage points" if measure.is_share else measure.unit
    return f"{gap_end(gap, digits)} {unit}".rstrip(), " to ".join(gap_end(e, digits) for e in sorted(ends))


def _lead(row: Mapping[str, Any], measure: Measure, sign: int, *, corrected: bool) -> str:
    if not row["n"]:
        return "no target can be compared"
    gap, interval = size_of(row, measure, sign)
    size = f"by {gap}" if row["difference"] else "they are level"
    targets = f"{row['n']:,} target{'s' * (row['n'] != 1)}"
    if math.isnan(row["p_holm"]):
        return f"{size} on {targets}, but a test needs two pictures and two people"
    test = f"p = {p_value(row['p_holm'])}".replace("= <", "< ")
    test += ", Holm-corrected" * corrected + ", allowing for the looks" * ("p_nominal" in row)
    return f"{size} (95% interval {interval}, {test}; {targets})"
