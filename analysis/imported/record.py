"""Imported judgments as plain data."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import __version__
from analysis.choices import PREFERENCE
from analysis.studies.measures import Measure
from analysis.studies.record import METHOD, NOT_READ, SIMULATED, omissions_in
from analysis.tables import signature

IMPORTED = "IMPORTED: these judgments were collected elsewhere, and Refstudy did not check how."
REASONS = {
    "rejected": "rejected assignments",
    "previews": "previews and test responses",
    "not_trials": "rows that are not trials",
    "same_system": "choices between a system and itself",
    "repeated": "repeated submissions, after a worker's first",
    "blank_answers": "blank answers",
    "blank_ratings": "blank ratings in other answers",
    "empty_boxes": "boxes with no area",
    "unscored": "the scores of answers whose item has no true boxes",
    "not_fully_judged": "judgments of stimuli not fully judged",
}
NO_VERDICT = (
    "NO VERDICT: these judgments are from a study that could stop early, so a plain test would not be valid, "
    "and the intervals may be too narrow. The study's own report has the verdicts."
)
MOST_POINTS = 11


class Amount(Measure):
    """Not a share of yes, even if it runs from 0 to 1."""

    @property
    def is_share(self) -> bool:
        return False


@dataclass(frozen=True)
class Imported:
    name: str
    digest: str
    facts: dict[str, Any]
    judgments: list[dict[str, Any]]

    @property
    def measures(self) -> list[Measure]:
        return [_measure(each) for each in self.facts["measures"]]

    @property
    def compared(self) -> list[Measure]:
        """Those on which one system can be better than another."""
        return [_measure(each) for each in self.facts["measures"] if each["compared"]]

    @property
    def simulated(self) -> bool:
        return bool(self.facts.get("simulated"))

    @property
    def had_looks(self) -> bool:
        return bool(self.facts.get("had_looks"))

    @property
    def left_out(self) -> dict[str, int]:
        counts = self.facts["left_out"]
        usual = [key for key in REASONS if key != "same_system" or self.has_choices]
        return {key: counts.get(key, 0) for key in usual} | {k: counts[k] for k in NOT_READ if k in counts}

    @property
    def has_choices(self) -> bool:
        """Whether each judgment chose between its `system`, which was shown first, and an `opponent`."""
        return any(each["kind"] == "choice" for each in self.facts["measures"])

    @property
    def lengths(self) -> dict[tuple[str, str], dict[str, Any]]:
        """Each split and system's mean length, if the file had its texts."""
        return {(split, system): entry for split, system, entry in self.facts.get("lengths", ())}

    def frame(self) -> pd.DataFrame:
        """Give the judgments for analysis. A choice has a row for each of its two systems."""
        rows = self.as_stored()
        if not self.has_choices:
            return rows
        mirrored = rows.rename(columns={"system": "opponent", "opponent": "system"})
        mirrored[PREFERENCE.column] = 1 - rows[PREFERENCE.column]
        if "length_lead" in rows:
            mirrored["length_lead"] = -rows["length_lead"]
        return pd.concat([rows.assign(is_first=True), mirrored.assign(is_first=False)], ignore_index=True)

    def as_stored(self) -> pd.DataFrame:
        keys = ["split", "item", "system", *["opponent"] * self.has_choices, "stimulus", "worker"]
        keys += ["picture"] * all("picture" in each for each in self.judgments)
        rows = pd.DataFrame([[each[key] for key in keys] for each in self.judgments], columns=keys)
        for measure in self.measures:
            values = [each["ratings"].get(measure.name) for each in self.judgments]
            rows[measure.column] = pd.Series(values, dtype=float)
        if any("length_lead" in each for each in self.judgments):
            rows["length_lead"] = pd.Series([each.get("length_lead") for each in self.judgments], dtype=float)
        if any(each["boxes"] is not None for each in self.judgments):
            rows["boxes"] = ["" if (b := each["boxes"]) is None else json.dumps(b) for each in self.judgments]
        return rows

    def omissions(self) -> str:
        return omissions_in(self.left_out, REASONS | NOT_READ)

    def warnings(self) -> list[str]:
        return [*[SIMULATED] * self.simulated, IMPORTED, *self.doubts()]

    def doubts(self) -> list[str]:
        return [NO_VERDICT] * self.had_looks + self._many_repeats()

    def _many_repeats(self) -> list[str]:
        if self.left_out["repeated"] * 4 < len(self.judgments):
            return []
        return [
            "MANY REPEATS: if the rows left out are of other items or questions, the columns named do not "
            "tell them apart, and these numbers are wrong."
        ]

    def notes(self) -> list[str]:
        assumed = [
            f"{each['name']} {each['scale'][0]} to {each['scale'][1]}"
            for each in self.facts["measures"]
            if each["scale_assumed"]
        ]
        scales = (
            [f"Scales were not given, and are the ratings' range: {', '.join(assumed)}."] if assumed else []
        )
        return [*self.facts["notes"], *scales]

    def signed(self) -> str:
        return signature(
            {"refstudy": __version__, "import": self.name, **METHOD}
            | {"judgments": self.facts["counts"]["judgments"], "data": self.digest[:12]}
            | {"source": "IMPORTED"}
            | ({"workers": "simulated"} if self.simulated else {})
        )


def _measure(facts: dict[str, Any]) -> Measure:
    name, (low, high) = facts["name"], facts["scale"]
    if facts["kind"] == "choice":
        return PREFERENCE
    if facts["kind"] == "share":
        return Measure(name, f"rating_{name}", (0, 1), facts["better"], ["No", "Yes"])
    few = facts["kind"] == "points" and high - low < MOST_POINTS
    points = [str(point) for point in range(low, high + 1) if few]
    return Amount(name, f"rating_{name}", (low, high), facts["better"], points)
