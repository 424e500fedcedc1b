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
from analysis.studies.caveats import LEFT_OUT, erased_texts, screening_in_words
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
OF_THE_WHOLE = ("boundaries", "decisions", "waves", "ended_waves", "uncounted_by_wave", "questionnaire")
"""The keys of study.json that a subset of the study does not have."""
NOT_READ = {
    "after_last_look": "judgments of parts after the last decided look",
    "later_waves": "judgments of later waves",
    "repeats": "second judgments that were asked only for agreement",
}


def omissions_in(left_out: Mapping[str, int], words: Mapping[str, str]) -> str:
    counts = [f"{words[reason]} ({count:,})" for reason, count in left_out.items() if count]
    return f"Left out: {', '.join(counts) or 'nothing'}."


def _to_be_judged(stimuli: pd.DataFrame) -> pd.DataFrame:
    return stimuli[stimuli["side"] > 0] if "side" in stimuli else stimuli


@dataclass(frozen=True)
class Record:
    """Of an extended study, its own figures are those of the first wave. `waves.records` reads them all."""

    study: dict[str, Any]
    """The frozen `design` and the facts about the study: an export's study.json."""
    stimuli: pd.DataFrame
    """A row for each target and system, naming its `stimulus`.

    Where systems stand side by side, it has one for each `opponent` too, and a `side` of 0 marks a tie.
    """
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

    @property
    def is_extended(self) -> bool:
        return "wave" in self.stimuli

    @property
    def systems(self) -> list[str]:
        """The design's systems, and then those that later waves added."""
        added = self.study["waves"] if self.is_extended else []
        return [*self.design["systems"], *(name for wave in added for name in wave["systems"])]

    def subset(self, which: "pd.Series[bool]") -> "Record":
        """Give some rows of `stimuli` as a study of their own: with their systems, one wave and no looks."""
        stimuli = self.stimuli[which].drop(columns="wave", errors="ignore")
        present = stimuli["system"].unique().tolist()
        systems = [name for name in dict.fromkeys([*self.systems, *present]) if name in present]
        study = {key: value for key, value in self.study.items() if key not in OF_THE_WHOLE}
        study["design"] = study["design"] | {"systems": systems}
        if self.withdrawals:
            erased = min(self.withdrawals["erased_stimuli"], len(self._erased(stimuli)))
            own = {"erased_stimuli": erased, "dropped_stimuli": self._dropped(stimuli)}
            study["withdrawals"] = self.study["withdrawals"] | own
        return replace(self, study=study, stimuli=stimuli, judgments=self._judgments_of(stimuli))

    def portion(self, column: str) -> "pd.Series[int]":
        """Give the `wave` or the `part` of each row of `stimuli`."""
        return self.stimuli[column] if column in self.stimuli else pd.Series(1, self.stimuli.index)

    @cached_property
    def _first_wave(self) -> pd.DataFrame:
        return self.stimuli[self.stimuli["wave"] == 1] if self.is_extended else self.stimuli

    @cached_property
    def read(self) -> pd.DataFrame:
        """The stimuli that results rest on: those of the first wave, through the last decided look."""
        stimuli, look = self._first_wave, self.stopping.look if self.stopping else 0
        return stimuli[stimuli["part"] <= look] if look and "part" in stimuli else stimuli

    @property
    def outputs(self) -> pd.DataFrame:
        """The rows of `read`, with each system's text for a target just once."""
        return self.read.drop_duplicates(["ref_id", "system"]) if "opponent" in self.read else self.read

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
        whole = self._whole(self._judgments_of(self.read))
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
            marks["after_last_look"] = is_first & ~stimulus.isin(self.read["stimulus"])
        if self.is_extended:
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
        erased = self._erased(_to_be_judged(stimuli))
        return min(dropped, len(erased - set(self.judgments["stimulus"].tolist())))

    def _erased(self, stimuli: pd.DataFrame) -> set[int]:
        return set(stimuli["stimulus"][stimuli[list(self.task.texts)].eq(PLACEHOLDER).any(axis=1)].tolist())

    def _number_of(self, stimuli: pd.DataFrame) -> int:
        return _to_be_judged(stimuli)["stimulus"].nunique() - self._dropped(stimuli)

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
        judged, read = self.counted["stimulus"].nunique(), self._judgments_of(self.read)
        first = len(self._judgments_of(self._first_wave))
        repeats = int(read["repeat"].sum()) if "repeat" in read else 0
        return {
            "stimuli_not_fully_judged": self._number_of(self.read) - judged,
            "judgments_of_those": len(read) - repeats - judged * self.design["judgments"],
            **({"after_last_look": first - len(read)} if self.stopping else {}),
            **({"later_waves": len(self.judgments) - first} if self.is_extended else {}),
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
        return warnings + erased_texts(self.withdrawals)

    def omissions(self, left_out: Mapping[str, int] | None = None) -> str:
        screening = screening_in_words(self.study.get("screening"))
        return omissions_in(left_out or self.left_out, LEFT_OUT | NOT_READ) + screening

    def remarks(self) -> list[str]:
        """Say, for every table and figure, how the study stopped and which targets were rated."""
        remarks = [self.stopping.said()] if self.stopping else []
        if self.task.rates_some:
            remarks.append(
                f"Questions were asked about {100 * self.design['rated_share']:g}% of the targets."
            )
        return remarks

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
                for key in ("screening", "withdrawals", "replicates", "wave", "questionnaire")
                if self.study.get(key)
            },
        }

    def _digest(self) -> str:
        """Digest every cell of the judgments, and whose text each was. It survives a trip through CSV."""
        given = self.judgments.drop(
            columns=[*NO_ANSWERS, *self.task.derived(self.judgments)], errors="ignore"
        )
        whose = self.stimuli.filter(["stimulus", "system", "split", "ref_id", "image_id", "side", *PORTION])
        return digest_of(as_opened(given, self.study), as_opened(whose, self.study))

    def signed(self) -> str:
        design, rules = self.design, self.task.signed()
        chosen = {key: design[key] for key in ("measure", "rated_share", "repeated_share") if design.get(key)}
        if stopping := self.stopping:
            chosen |= {"stopping": "obrien-fleming", "look": f"{stopping.look}of{stopping.looks}"}
        if self.is_extended:
            added = self.study["waves"]
            chosen |= {"waves": len(added) + 1, "last_wave": added[-1]["digest"][:12]}
            chosen["pooled"] = "extended-after-results"
        elif self.study.get("wave", 1) > 1:
            chosen["wave"] = self.study["wave"]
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
