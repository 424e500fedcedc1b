"""A study as plain data, and the report made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from analysis import __version__
from analysis.figures import Chart
from analysis.spreadsheet import digest_of
from analysis.studies.findings import Finding
from analysis.tables import Table, signature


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

    def under(self, **rules: Any) -> "Record":
        """The same judgments under other rules; None keeps a rule as frozen."""
        frozen = self.study["design"]
        given = {name: value for name, value in rules.items() if value is not None}
        if unknown := given.keys() - frozen.keys():
            raise ValueError(f"A {frozen['task']} study has no rule named {min(unknown)}.")
        if "iou" in given and given.setdefault("hit", "iou") != "iou":
            raise ValueError("An IoU threshold goes with the hit rule iou.")
        if given.get("hit", "iou") not in ("iou", "best-match"):
            raise ValueError("The hit rule is iou or best-match.")
        if not 0 < given.get("iou", 1) <= 1:
            raise ValueError("The IoU threshold must be above 0 and at most 1.")
        if not 1 <= given.get("quorum", 1) <= frozen["judgments"]:
            raise ValueError(f"The quorum must be from 1 to {frozen['judgments']}.")
        return replace(self, changes={name: value for name, value in given.items() if value != frozen[name]})

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The judgments of fully judged stimuli, once for each system behind the stimulus."""
        filled = self.judgments.groupby("stimulus")["stimulus"].transform("size")
        whole = self.judgments[filled == self.design["judgments"]]
        further = self.stimuli.columns.difference(whole.columns).tolist()
        return pd.merge(whole, self.stimuli[["stimulus", *further]], on="stimulus")

    @cached_property
    def left_out(self) -> dict[str, int]:
        stimuli, judged = self.stimuli["stimulus"].nunique(), self.counted["stimulus"].nunique()
        return {
            "stimuli_not_fully_judged": stimuli - judged,
            "judgments_of_those": len(self.judgments) - judged * self.design["judgments"],
            **self.study["uncounted"],
            **({"unconfirmed": self.study["unconfirmed"]} if self.study.get("unconfirmed") else {}),
        }

    def warnings(self) -> list[str]:
        """What a reader must know before looking at any number."""
        warnings = []
        if self.study["simulated"]:
            warnings.append("SIMULATED: these judgments were made by a program, not by people.")
        if self.changes:
            frozen = self.study["design"]
            changes = ", ".join(
                f"{name} = {new} (frozen: {frozen[name]})" for name, new in self.changes.items()
            )
            warnings.append(f"SENSITIVITY CHECK, not the study's own rule: {changes}.")
        if self.left_out["stimuli_not_fully_judged"]:
            word = "INCOMPLETE" if self.study["state"] == "closed" else "INTERIM"
            warnings.append(
                f"{word}: some stimuli are not fully judged, so rows may rest on different targets."
            )
        return warnings

    def omissions(self) -> str:
        words = {
            "stimuli_not_fully_judged": "stimuli not fully judged",
            "judgments_of_those": "judgments of those",
            "excluded": "answers of excluded workers",
            "late": "answers that came too late for a slot",
            "unfinished": "unfinished answers",
            "unconfirmed": "answers of workers whom the crowd service has not confirmed",
        }
        return omissions_in(self.left_out, words) + self._screening()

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

    def _digest(self) -> str:
        """Of who answered what, and whose text it was. It survives a trip through CSV, but not an edit."""
        rows = self.judgments.filter(regex="^(stimulus$|box_|rating_|unambiguous_)|iou$").astype(float)
        answers = rows.assign(worker=self.judgments["worker"]).sort_values(["stimulus", "worker"])
        shown = self.stimuli[["stimulus", "system", "split", "ref_id", "image_id"]]
        return digest_of(answers, shown.sort_values(["stimulus", "system"]))

    def signed(self, rules: dict[str, str]) -> str:
        design = self.design
        return signature(
            {"refstudy": __version__, "study": design["name"], "design": self.study["digest"][:12]}
            | {"task": design["task"], **rules, "quorum": f"{design['quorum']}of{design['judgments']}"}
            | {
                "intervals": "crowd",
                "correction": "holm",
                "seed": design["seed"],
                "judgments": len(self.judgments),
            }
            | {"data": self._digest()[:12]}
            | {"workers": "simulated" if self.study["simulated"] else "people"}
            | ({"check": "sensitivity"} if self.changes else {})
        )


@dataclass(frozen=True)
class Report:
    summary: dict[str, Any]
    """Everything, ready for `json.dumps`."""
    tables: dict[str, Table]
    charts: dict[str, Chart] = field(default_factory=dict, kw_only=True)
    findings: list[Finding] = field(default_factory=list, kw_only=True)

    def to_text(self) -> str:
        texts = {name: table.to_text() for name, table in self.tables.items()}
        if self.findings:
            sentences = "\n".join(f"- {finding.sentence}" for finding in self.findings)
            texts["comparisons"] += f"\n\nIn plain words:\n{sentences}"
        return "\n\n\n".join(texts.values())
