"""An extended study's record, cut into its waves and pooled so that no target counts twice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from analysis.studies.record import Record

ONE_WAVE, POOLED, ACROSS = "wave", "pooled", "across_waves"
OF_A_WAVE = ("stimuli_not_fully_judged", "judgments_of_those", "after_last_look", "repeats")
"""The keys of `left_out` that each wave works out for itself."""


class Basis(NamedTuple):
    """What a pair of systems is compared on."""

    kind: str
    waves: list[int]
    places: "pd.Index[int]"
    """Of its rows in the study's `stimuli`."""


@dataclass(frozen=True)
class Waves:
    whole: Record

    @cached_property
    def records(self) -> dict[int, Record]:
        """Each wave as a study of its own, by number."""
        return {number: self._alone(number) for number in sorted(set(self.whole.portion("wave").tolist()))}

    def _alone(self, number: int) -> Record:
        whole, facts = self.whole, self.whole.study
        record = whole.subset(whole.portion("wave") == number)
        uncounted = dict(facts["uncounted_by_wave"][number - 1])
        study = record.study | {"wave": number, "unconfirmed": uncounted.pop("unconfirmed")}
        study |= {"uncounted": uncounted} | ({"state": "closed"} if number in facts["ended_waves"] else {})
        if number == 1:
            study |= {key: facts[key] for key in ("boundaries", "decisions") if key in facts}
        else:
            study |= {key: facts["waves"][number - 2][key] for key in ("digest", "notes")}
            study["design"] = {key: value for key, value in record.study["design"].items() if key != "looks"}
        return replace(record, study=study)

    @property
    def _whose(self) -> list[str]:
        """The columns that tell a target's rows apart."""
        return list(self.whole.stimuli.columns.intersection(["system", "opponent"]))

    @cached_property
    def _counted(self) -> pd.DataFrame:
        return pd.concat(each.task.judged(each) for each in self.records.values())

    @cached_property
    def _read(self) -> pd.DataFrame:
        """The rows of `stimuli` that some wave reads, indexed by their places there."""
        read = pd.concat(each.read["stimulus"] for each in self.records.values())
        counted = self._counted["stimulus"]
        rows = self.whole.stimuli[["stimulus", *self._whose, "split", "ref_id", "wave"]].reset_index(
            drop=True
        )
        return rows.assign(waiting=~rows["stimulus"].isin(counted))[rows["stimulus"].isin(read)]

    @cached_property
    def judged(self) -> pd.DataFrame:
        """Every wave's counted judgments with their measures, their `wave` and their `place` in `stimuli`."""
        places = self._read[["stimulus", *self._whose, "wave"]].reset_index(names="place")
        return self._counted.drop(columns="wave", errors="ignore").merge(
            places, on=["stimulus", *self._whose]
        )

    @cached_property
    def firsts(self) -> pd.DataFrame:
        """A row for each system and target: from the first wave in which it was fully judged, if any."""
        earliest = self._read.sort_values(["waiting", "wave"], kind="stable")
        return earliest.drop_duplicates([*self._whose, "split", "ref_id"])

    @cached_property
    def pooled(self) -> Record:
        """All systems as one study, in which each has each of its targets once."""
        return self.record_at(self.firsts.index)

    def record_at(self, places: "pd.Index[int]") -> Record:
        stimuli = self.whole.stimuli
        return self.whole.subset(pd.Series(pd.RangeIndex(len(stimuli)).isin(places), stimuli.index))

    def judged_at(self, places: "pd.Index[int]") -> pd.DataFrame:
        return self.judged[self.judged["place"].isin(places)]

    def behind(self, split: str, system: str) -> list[int]:
        """List the waves that a system's pooled figures rest on."""
        own = self.firsts[self.firsts["split"].eq(split) & self.firsts["system"].eq(system)]
        return sorted(set(own["wave"][~own["waiting"]].tolist()))

    def having(self, systems: Sequence[str]) -> list[int]:
        """List the waves that judge all these systems."""
        return [number for number, each in self.records.items() if {*systems} <= {*each.design["systems"]}]

    def basis(self, pair: Sequence[str], splits: Sequence[str]) -> Basis:
        """Take each target from the first wave that has it fully judged for both.

        Two systems that share no wave are compared on the targets that they have in common, unless a
        judgment must show them side by side.
        """
        shared = self.having(pair)
        rows = self._read if shared else self.firsts
        rows = rows[
            rows[self._whose].isin(list(pair)).all(axis=1) & rows["split"].isin(splits) & ~rows["waiting"]
        ]
        both = rows[rows.duplicated(["split", "ref_id", *["wave"] * bool(shared)], keep=False)]
        if shared:
            both = both[both["wave"] == both.groupby(["split", "ref_id"])["wave"].transform("min")]
        used = sorted(set(both["wave"].tolist()))
        if not shared:
            return Basis(ACROSS, used or sorted(self.having([each])[0] for each in pair), both.index)
        return Basis(POOLED if len(used) > 1 else ONE_WAVE, used or shared[:1], both.index)

    def rows_of(self, split: str, systems: Sequence[str], wave: int = 0) -> pd.DataFrame:
        """Give judgments that hold those behind one system's or one pair's figure, in a wave or pooled."""
        if wave:
            return self.judged[self.judged["wave"] == wave]
        return self.judged_at(self.basis(systems, [split]).places if len(systems) > 1 else self.firsts.index)

    @property
    def counts(self) -> dict[str, int]:
        """How far all the waves together have got."""
        own = [each.counts for each in self.records.values()]
        totals = {key: sum(each[key] for each in own) for key in own[0]}
        return totals | {"workers": self.whole.judgments["worker"].nunique()}

    @cached_property
    def left_out(self) -> dict[str, int]:
        """What the pooled figures of systems leave out."""
        totals = Counter[str]()
        for each in self.records.values():
            totals.update({key: count for key, count in each.left_out.items() if key in OF_A_WAVE})
        rest = {key: n for key, n in self.whole.left_out.items() if key not in (*OF_A_WAVE, "later_waves")}
        again = self.counts["fully_judged"] - self.pooled.counts["fully_judged"]
        return {**totals, "judged_again": again * self.whole.design["judgments"], **rest}
