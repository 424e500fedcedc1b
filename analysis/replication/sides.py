"""Whether two studies showed the same stimuli under the same rules, and which systems are the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd

from analysis.erasure import PLACEHOLDER
from analysis.studies.cells import BOX
from analysis.studies.record import Record
from analysis.studies.report import Report

OWN_KEYS = {"name", "dataset", "systems", "consent"}
"""Keys of a design that a replication may have its own of."""
PLACE = ["split", "ref_id", "image_id", *(f"target_{side}" for side in BOX)]
USUAL = {"part": 1, "rated": True, "repeated": False}
"""The values of columns that a study has only where its targets differ in them."""
FIRST_WAVE = "It was extended after results were seen, so only its first wave is compared."
Place = tuple[Any, ...]


class NotComparable(ValueError):
    """Two studies cannot be shown side by side. Its text says why."""


@dataclass(frozen=True)
class Side:
    label: str
    record: Record
    report: Report
    """Of its first wave alone."""
    design: Mapping[str, Any]
    """With the defaults of any keys that the release which stored it did not have."""
    is_export: bool = False

    @cached_property
    def stimuli(self) -> pd.DataFrame:
        """Those of the first wave, which is what a replication repeats."""
        return self.record.stimuli[self.record.portion("wave") == 1]

    @cached_property
    def texts(self) -> dict[str, dict[Place, tuple[str, ...]]]:
        """What each system said of each target, but for erased texts."""
        found: dict[str, dict[Place, tuple[str, ...]]] = {name: {} for name in self.record.design["systems"]}
        for system, *cells in self.stimuli[["system", *PLACE, *self.record.task.texts]].to_numpy().tolist():
            if PLACEHOLDER not in (said := tuple(cells[len(PLACE) :])):
                found.setdefault(system, {})[tuple(cells[: len(PLACE)])] = said
        return found

    @cached_property
    def answers(self) -> set[tuple[Any, ...]]:
        """Who judged what, and when, under which frozen design."""
        rows = self.record.judgments[["worker", "stimulus", "answered_at"]]
        return set(rows.assign(design=self.record.study["digest"]).itertuples(index=False, name=None))

    @cached_property
    def portions(self) -> set[tuple[Any, ...]]:
        rows = self.stimuli.assign(**{name: self.stimuli.get(name, usual) for name, usual in USUAL.items()})
        return set(rows[["ref_id", *USUAL]].itertuples(index=False, name=None))

    @cached_property
    def thresholds(self) -> dict[str, list[str]]:
        """Those of its looks, to six figures, since machines differ in the last ones."""
        rule = self.record.study.get("boundaries") or {}
        return {key: [f"{p:.5e}" for p in levels] for key, levels in rule.items()}

    @cached_property
    def opened_as(self) -> dict[str, str]:
        """The name that each system had at opening, by its name now."""
        return {name: str(self.record.study.get("opened_as", {}).get(name, name)) for name in self.texts}

    @cached_property
    def note(self) -> str:
        """What it replicates, how it stopped, and what it leaves out."""
        said = [*self.record.remarks(), self.record.omissions()]
        said += [FIRST_WAVE] * self.record.is_extended
        if original := self.record.study.get("replicates"):
            start = f"It replicates {original['study']} (design {original['digest'][:12]})."
            said = [start, *original["differences"], *said]
        return " ".join(said)

    def require_whole(self) -> None:
        """Read all that a comparison needs, so that any damage to an export shows while it is being read."""
        _ = self.texts, self.answers, self.portions, self.thresholds, self.opened_as, self.note


def require_comparable(first: Side, second: Side) -> None:
    both = f"{first.label} and {second.label} cannot be compared"
    for key, what in (("task", "tasks"), ("measure", "main measures")):
        if (one := first.report.summary[key]) != (other := second.report.summary[key]):
            raise NotComparable(f"{both}: their {what} are {one} and {other}.")
    # Pseudonyms recur in every study, so two that ran at the same time can match in a few by chance.
    if 2 * len(first.answers & second.answers) > min(len(first.answers), len(second.answers)):
        raise NotComparable(f"{both}: they hold the same judgments, and so are one study.")


def matched_systems(first: Side, second: Side) -> dict[str, str]:
    """Give each system's name in the second study, by its name in the first.

    Two are the same if they wrote the same for every target that both have. Names only break ties.
    """
    alike = [
        (a, b)
        for (a, one), (b, other) in product(first.texts.items(), second.texts.items())
        if (shared := one.keys() & other.keys()) and all(one[place] == other[place] for place in shared)
    ]
    was_a, was_b = first.opened_as, second.opened_as
    matches: dict[str, str] = {}
    for a, b in sorted(alike, key=lambda p: (was_a[p[0]] != was_b[p[1]], p[0] != p[1])):
        if a not in matches and b not in matches.values():
            matches[a] = b
    if not matches:
        raise NotComparable(
            f"{first.label} and {second.label} cannot be compared: they share no targets, or no system wrote "
            "the same texts in both. `replicate` opens a study with the stimuli of another."
        )
    return {a: matches[a] for a in first.texts if a in matches}


def differences(first: Side, second: Side, matches: dict[str, str]) -> list[str]:
    """Say how the two differ in their stimuli and rules."""
    found = []
    for side, known in ((first, matches.keys()), (second, matches.values())):
        if alone := [name for name in side.texts if name not in known]:
            found.append(
                f"Only {side.label} has these systems' texts, so they are left out: {', '.join(alone)}."
            )
    if lone := sum(len(first.texts[a].keys() ^ second.texts[b].keys()) for a, b in matches.items()):
        found.append(f"Texts that only one of them shows, or shows with another box: {lone:,}.")
    elif first.portions != second.portions:
        found.append("Their targets are shared out differently, between parts or for rating.")
    one, other = first.design, second.design
    for key in dict.fromkeys([*one, *other]):
        if key not in OWN_KEYS and one.get(key) != other.get(key):
            values = [str(design.get(key, "not set")) for design in (one, other)]
            is_short = max(map(len, values)) <= 30
            told = f"is {values[0]} in {first.label} and {values[1]} in {second.label}"
            found.append(f"The key {key} {told if is_short else 'differs'}.")
    if first.thresholds != second.thresholds:
        found.append("The thresholds of their looks differ.")
    return found


def notes_on(first: Side, second: Side, matches: dict[str, str]) -> list[str]:
    """Say what else a reader should know, though the two are the same study for all that."""
    notes = [f"{a} is called {b} in {second.label}." for a, b in matches.items() if a != b]
    if first.design.get("consent") != second.design.get("consent"):
        notes.append("Their consent texts differ.")
    return notes + [f"{side.label}: {side.note}" for side in (first, second)]
