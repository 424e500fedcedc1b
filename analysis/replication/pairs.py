"""Each pair of systems in both studies, with what the two say of it in plain words."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from analysis.replication.agreement import AGREE, DISAGREE, UNKNOWN, Change, Gap, change_between
from analysis.replication.sides import Side
from analysis.studies.measures import Measure
from analysis.tables import gap_span, number


class Pair(NamedTuple):
    split: str
    measure: Measure
    a: str
    b: str
    gaps: tuple[Gap, Gap]
    change: Change

    def verdict(self, gap: Gap) -> str:
        """Say what one study's own report found."""
        if math.isnan(gap.p_holm):
            return "no verdict"
        return f"{self._ahead(gap)} {self.measure.comparative}" if gap.direction else UNKNOWN

    def _ahead(self, gap: Gap) -> str:
        return self.a if gap.direction * self.measure.sign > 0 else self.b

    def printed(self, gap: Gap | Change) -> tuple[str, str]:
        """Print a difference and its interval, in points for a share."""
        factor, digits = self.measure.gap_format
        return number(factor * gap.difference, digits), gap_span(factor * gap.low, factor * gap.high, digits)

    def sentence(self, labels: tuple[str, str]) -> str:
        start = f"On {self.measure.label.lower()} in {self.split}, "
        if math.isnan(self.change.low):
            return f"{start}we cannot tell if they agree on {self.a} and {self.b}: an interval is undefined."
        unit = " points" if self.measure.is_share else ""
        size, interval = self.printed(self.change)
        change = (
            f"From {labels[0]} to {labels[1]}, {self.a} minus {self.b} changes by {size}{unit} {interval}."
        )
        return f"{start}{self._finding(labels)}. {change}"

    def _finding(self, labels: tuple[str, str]) -> str:
        clear = [(label, gap) for label, gap in zip(labels, self.gaps, strict=True) if gap.direction]
        winners, both = {self._ahead(gap) for _, gap in clear}, f"{self.a} and {self.b}"
        better = self.measure.comparative
        if len(clear) == 2 and len(winners) == 1:
            found = f"both found {min(winners)} {better} than {min({self.a, self.b} - winners)}"
            is_same = self.change.agreement == AGREE
            return f"they agree: {found}" if is_same else f"{found}, but they disagree on how much"
        if self.change.agreement == DISAGREE:
            return f"they disagree on {both}: the two gaps differ by more than chance explains"
        found = " and ".join(f"{label} found {self._ahead(gap)} {better}" for label, gap in clear)
        found = f"only {found}" if len(clear) == 1 else found or "neither found a difference"
        return f"we cannot tell if they agree on {both}: {found}, and the two gaps may well be the same"


def pairs_of(first: Side, second: Side, matches: dict[str, str]) -> Iterator[Pair]:
    """Yield the pairs that both reports have, by the first study's names."""
    measures = {each.name: each for each in first.report.measures if each in second.report.measures}
    for split, results in first.report.summary["splits"].items():
        theirs = {}
        for row in second.report.summary["splits"].get(split, {}).get("comparisons", []):
            theirs[row["measure"], row["a"], row["b"]] = Gap.of(row)
            theirs[row["measure"], row["b"], row["a"]] = Gap.of(row).reversed()
        shared = [
            (row, gap)
            for row in results["comparisons"]
            if row["measure"] in measures
            and (gap := theirs.get((row["measure"], matches.get(row["a"]), matches.get(row["b"]))))
        ]
        families = Counter(row["measure"] for row, _ in shared)
        for row, gap in shared:
            change = change_between(Gap.of(row), gap, families[row["measure"]])
            yield Pair(split, measures[row["measure"]], row["a"], row["b"], (Gap.of(row), gap), change)


def overall(pairs: list[Pair]) -> tuple[str, str]:
    """Sum up the main measure's pairs, as one word and as a sentence."""
    if not pairs:
        return UNKNOWN, "The two studies share no pair of systems, so only their estimates are shown."
    counts, on = Counter(each.change.agreement for each in pairs), pairs[0].measure.label.lower()
    word = DISAGREE if counts[DISAGREE] else UNKNOWN if counts[UNKNOWN] else AGREE
    said = "We cannot tell if the two studies agree" if word == UNKNOWN else f"The two studies {word}"
    if len(counts) == 1:
        return word, f"{said} on {on}."
    parts = ", ".join(f"{each} ({counts[each]:,})" for each in (AGREE, DISAGREE, UNKNOWN) if counts[each])
    return word, f"{said} on some of the {len(pairs):,} comparisons of {on}: {parts}."
