"""A study as plain data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from analysis import __version__
from analysis.digests import digest_of
from analysis.erasure import PLACEHOLDER
from analysis.studies.stopping import Stopping, stopping_of
from analysis.studies.system_names import as_opened
from analysis.studies.task import TaskResults
from analysis.tables import signature
from analysis.tasks import results_of

SIMULATED = "SIMULATED: these judgments were made by a program, not by people."
METHOD = {"tests": "crowd", "intervals": "crowd", "correction": "holm"}
"""How a signature names the statistics."""
NO_ANSWERS = ["study", "fully_judged", "after_last_look", "wave"]
"""The signature names the study itself, and an export works the others out from the rest."""
PORTION = ["wave", "part", "rated", "repeated"]
"""Columns that stimuli have only if the study tells its targets apart by them."""
NOT_READ = {
    "after_last_look": "judgments of parts after the last decided look",
    "later_waves": "judgments of later waves",
    "repeats": "second judgments that were asked only for agreement",
}


def omissions_in(left_out: Mapping[str, int], words: Mapping[str, str]) -> str:
    counts = [f"{words[reason]} ({count:,})" for reason, count in left_out.items() if count]
    return f"Left out: {', '.join(counts) or 'nothing'}."


@dataclass(frozen=True)
class Record:
    study: dict[str, Any]
    """The frozen `design` and the facts about the study: an export's study.json."""
    stimuli: pd.DataFrame
    """A row for each target and system, naming its `stimulus`."""
    judgments: pd.DataFrame
    """A row for each filled slot."""
    changes: dict[str, Any] = field(default_factory=dict)
    """Rules that differ from the frozen ones."""

    @property
    def design(self) -> dict[str, Any]:
        return dict(self.study["design"]) | self.changes

    @property
    def task(self) -> TaskResults:
        return results_of(self.design)

    def under(self, **rules: Any) -> "Record":
        """Give the same judgments under other rules; None keeps a rule as frozen."""
        frozen = self.study["design"]
        given = {name: value for name, value in rules.items() if value is not None}
        if unknown := given.keys() - set(self.task.rules):
            raise ValueError(f"A {frozen['task']} study has no rule named {min(unknown)}.")
        given = self.task.checked(given)
        if not 1 <= given.get("quorum", 1) <= frozen["judgments"]:
            raise ValueError(f"The quorum must be from 1 to {frozen['judgments']}.")
        return replace(self, changes={name: value for name, value in given.items() if value != frozen[name]})

    @property
    def stopping(self) -> Stopping | None:
        return stopping_of(self.study)

    def subset(self, which: "pd.Series[bool]") -> "Record":
        """Give some rows of `stimuli` as a study of their own: with their systems, one wave and no looks."""
        stimuli = self.stimuli[which].drop(columns="wave", errors="ignore")
        present = stimuli["system"].unique().tolist()
        systems = [name for name in dict.fromkeys([*self.design["systems"], *present]) if name in present]
        study = {
            key: self.study[key] for key in self.study if key not in ("boundaries", "decisions", "waves")
        }
        study["design"] = study["design"] | {"systems": systems}
        if self.withdrawals:
            study["withdrawals"] = self.study["withdrawals"] | {"dropped_stimuli": self._dropped(stimuli)}
        return replace(self, study=study, stimuli=stimuli, judgments=self._judgments_of(stimuli))

    def portion(self, column: str) -> "pd.Series[int]":
        """Give the `wave` or the `part` of each row of `stimuli`."""
        return self.stimuli[column] if column in self.stimuli else pd.Series(1, self.stimuli.index)

    @cached_property
    def _first_wave(self) -> pd.DataFrame:
        return self.stimuli[self.stimuli["wave"] == 1] if "wave" in self.stimuli else self.stimuli

    @cached_property
    def _read(self) -> pd.DataFrame:
        """The stimuli that results rest on: those of the first wave, through the last decided look."""
        stimuli, look = self._first_wave, self.stopping.look if self.stopping else 0
        return stimuli[stimuli["part"] <= look] if look and "part" in stimuli else stimuli

    def _judgments_of(self, stimuli: pd.DataFrame) -> pd.DataFrame:
        if len(stimuli) == len(self.stimuli):
            return self.judgments
        return self.judgments[self.judgments["stimulus"].isin(stimuli["stimulus"])]

    def _whole(self, judgments: pd.DataFrame) -> pd.DataFrame:
        """Keep the judgments of fully judged stimuli, but not their repeats."""
        if "repeat" in judgments:
            judgments = judgments[~judgments["repeat"].astype(bool)]
        filled = judgments.groupby("stimulus")["stimulus"].transform("size")
        return judgments[filled.eq(self.design["judgments"])]

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The judgments that results rest on, once for each system behind the stimulus."""
        whole = self._whole(self._judgments_of(self._read))
        further = self.stimuli.columns.difference(whole.columns).tolist()
        return pd.merge(whole, self.stimuli[["stimulus", *further]], on="stimulus")

    def with_repeats(self) -> "Record":
        """Give a record that counts just the stimuli with a repeat, and counts that too, for agreement."""
        changes = self.changes | {"judgments": self.design["judgments"] + 1}
        return replace(self, judgments=self.judgments.drop(columns="repeat"), changes=changes)

    def marks(self) -> dict[str, "pd.Series[Any]"]:
        """Give the columns by which an export tells which judgments the results rest on."""
        stimulus = self.judgments["stimulus"]
        marks: dict[str, Any] = {"fully_judged": stimulus.isin(self._whole(self.judgments)["stimulus"])}
        if self.stopping:
            is_first = stimulus.isin(self._first_wave["stimulus"])
            marks["after_last_look"] = is_first & ~stimulus.isin(self._read["stimulus"])
        if "wave" in self.stimuli:
            marks["wave"] = stimulus.map(self.stimuli.groupby("stimulus")["wave"].first())
        return marks

    @property
    def withdrawals(self) -> Counter[str]:
        """How many workers withdrew, and what erasures have taken from the study."""
        return Counter(self.study.get("withdrawals", {}))

    def _dropped(self, stimuli: pd.DataFrame) -> int:
        """Count those of these stimuli that an erasure took out of the study."""
        if not (dropped := self.withdrawals["dropped_stimuli"]) or len(stimuli) == len(self.stimuli):
            return dropped
        erased = stimuli["stimulus"][stimuli[list(self.task.texts)].eq(PLACEHOLDER).any(axis=1)]
        return min(dropped, erased[~erased.isin(self.judgments["stimulus"])].nunique())

    def _number_of(self, stimuli: pd.DataFrame) -> int:
        return stimuli["stimulus"].nunique() - self._dropped(stimuli)

    @property
    def counts(self) -> dict[str, int]:
        """How far the study's first wave has got."""
        stimuli = self._first_wave
        judgments = self._judgments_of(stimuli)
        repeats = stimuli["stimulus"][stimuli["repeated"]].nunique() if "repeated" in stimuli else 0
        return {
            "slots": self._number_of(stimuli) * self.design["judgments"] + repeats,
            "judgments": len(judgments),
            "workers": judgments["worker"].nunique(),
            "fully_judged": self.counted["stimulus"].nunique(),
        }

    @cached_property
    def left_out(self) -> dict[str, int]:
        judged, read = self.counted["stimulus"].nunique(), self._judgments_of(self._read)
        first = len(self._judgments_of(self._first_wave))
        repeats = int(read["repeat"].sum()) if "repeat" in read else 0
        return {
            "stimuli_not_fully_judged": self._number_of(self._read) - judged,
            "judgments_of_those": len(read) - repeats - judged * self.design["judgments"],
            **({"after_last_look": first - len(read)} if self.stopping else {}),
            **({"later_waves": len(self.judgments) - first} if "wave" in self.stimuli else {}),
            **({"repeats": repeats} if "repeat" in read else {}),
            **self.study["uncounted"],
            **({"unconfirmed": self.study["unconfirmed"]} if self.study.get("unconfirmed") else {}),
            **{key: n for key in ("erased_workers", "dropped_stimuli") if (n := self.withdrawals[key])},
        }

    def warnings(self) -> list[str]:
        """List what a reader must know before looking at any number."""
        warnings = []
        if self.study["simulated"]:
            warnings.append(SIMULATED)
        if self.changes:
            frozen = self.study["design"]
            changes = ", ".join(
                f"{name} = {new} (frozen: {frozen[name]})" for name, new in self.changes.items()
            )
            warnings.append(f"SENSITIVITY CHECK, not the study's own rule: {changes}.")
        if (stopping := self.stopping) and (stopping.stopped or not stopping.has_ended):
            warnings += stopping.warnings()
        elif self.left_out["stimuli_not_fully_judged"]:
            word = "INCOMPLETE" if self.study["state"] == "closed" else "INTERIM"
            warnings.append(
                f"{word}: some stimuli are not fully judged, so rows may rest on different targets."
            )
            if erased := self.withdrawals["erased_workers"]:
                warnings[-1] += f" Workers who withdrew and had their answers erased: {erased:,}."
        return warnings + self._erased_texts()

    def _erased_texts(self) -> list[str]:
        counts = self.withdrawals
        parts = {
            "stimuli that are left out for it": counts["dropped_stimuli"],
            "stimuli whose judgments still count": counts["erased_stimuli"] - counts["dropped_stimuli"],
            "references that automatic scores no longer use": counts["erased_references"],
        }
        lost = ", ".join(f"{what} ({count:,})" for what, count in parts.items() if count)
        return [f"ERASED: a game's players have withdrawn their texts. This touches {lost}."] if lost else []

    def omissions(self) -> str:
        words = {
            "stimuli_not_fully_judged": "stimuli not fully judged",
            "judgments_of_those": "judgments of those",
            "excluded": "answers of excluded workers",
            "late": "answers that came too late for a slot",
            "unfinished": "unfinished answers",
            "unconfirmed": "answers of workers whom the crowd service has not confirmed",
            "erased_workers": "workers who withdrew and had their answers erased",
            "dropped_stimuli": "stimuli whose text was erased",
        }
        return omissions_in(self.left_out, words | NOT_READ) + self._screening()

    def remarks(self) -> list[str]:
        """Say, for every table and figure, how the study stopped and which targets were rated."""
        remarks = [self.stopping.said()] if self.stopping else []
        if self.task.rates_some:
            remarks.append(
                f"Questions were asked about {100 * self.design['rated_share']:g}% of the targets."
            )
        return remarks

    def _screening(self) -> str:
        if not (facts := self.study.get("screening")):
            return ""
        rules = ", or ".join(facts["rules"]) or "nothing"
        return (
            f" Hidden checks in each assignment: {facts['checks']}."
            f" Rules frozen at opening exclude for {rules}."
            f" Of {facts['workers']:,} workers, {facts['excluded_by_rule']:,} are excluded by rule and"
            f" {facts['excluded_by_hand']:,} by hand"
            + (f"; {facts['reinstated']:,} broke a rule and were reinstated." if facts["reinstated"] else ".")
        )

    def summary(self) -> dict[str, Any]:
        """Give what a report says of the study as a whole."""
        return {
            "study": self.design["name"],
            "task": self.design["task"],
            "dataset": self.design["dataset"],
            "signature": self.signed(),
            "simulated": self.study["simulated"],
            "sensitivity_check": self.changes or None,
            "warnings": self.warnings(),
            "notes": self.study["notes"],
            "counts": self.counts,
            "left_out": self.left_out,
            **{
                key: self.study[key]
                for key in ("screening", "withdrawals", "replicates")
                if self.study.get(key)
            },
        }

    def _digest(self) -> str:
        """Digest every cell of the judgments, and whose text each was. It survives a trip through CSV."""
        given = self.judgments.drop(
            columns=[*NO_ANSWERS, *self.task.derived(self.judgments)], errors="ignore"
        )
        whose = self.stimuli.filter(["stimulus", "system", "split", "ref_id", "image_id", *PORTION])
        return digest_of(as_opened(given, self.study), as_opened(whose, self.study))

    def signed(self) -> str:
        design, rules = self.design, self.task.signed()
        chosen = {key: design[key] for key in ("measure", "rated_share", "repeated_share") if design.get(key)}
        if stopping := self.stopping:
            chosen |= {"stopping": "obrien-fleming", "look": f"{stopping.look}of{stopping.looks}"}
        return signature(
            {"refstudy": __version__, "study": design["name"], "design": self.study["digest"][:12]}
            | {"task": design["task"], **rules, "quorum": f"{design['quorum']}of{design['judgments']}"}
            | METHOD
            | chosen
            | {"seed": design["seed"], "judgments": len(self.judgments)}
            | {"data": self._digest()[:12]}
            | {"workers": "simulated" if self.study["simulated"] else "people"}
            | ({"check": "sensitivity"} if self.changes else {})
        )
