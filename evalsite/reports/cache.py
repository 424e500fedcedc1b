"""The results that a visit to the console computed, kept with the data that they were made from.

A page links to its figures, downloads and stimuli by the key of its results, so all are of one moment
however many answers come meanwhile.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, Sum

from analysis import games
from analysis.games.systems import judged_rounds
from analysis.imported.report import build_report as imported_report
from analysis.studies.build import report_as_ruled
from analysis.studies.cells import Judged, judged_in
from analysis.studies.report import Report
from evalsite.errors import OutdatedError
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.reports.answers import answers_to, mark_of
from evalsite.reports.collect import Collected, assembled
from evalsite.reports.collect_game import Played, played_in
from evalsite.reports.erasures import clear_outdated_caches, withdrawals_of
from evalsite.reports.results import imported_record, under
from evalsite.reports.snapshot import snapshot
from evalsite.reports.stimulus_tables import stimuli_of
from evalsite.storage.caches import ANSWERS, REPORTS, STIMULI, Keep, key_of
from evalsite.studies.models import Exclusion, Study

Subject = Study | Game | Import


@dataclass(frozen=True)
class Results:
    key: str
    name: str
    rules: dict[str, Any]
    """Those that differ from the frozen ones."""
    report: Report

    @cached_property
    def data(self) -> Any:
        """The `Collected`, `Played` or `Imported` behind the report. It is read only if it is used."""
        if (data := REPORTS.get(f"{self.key}data")) is None:
            raise OutdatedError
        return data

    @property
    def judged(self) -> Judged:
        if isinstance(self.data, Played):
            return judged_rounds(self.data.record)
        return judged_in(self.data.record.under(**self.rules))


def kept_results(subject: Subject, key: str = "", **rules: Any) -> Results:
    """The results under `key`, or the current ones without it.

    Raises OutdatedError if those are no longer kept and cannot be made again, because the data have changed.
    """
    clear_outdated_caches()
    if found := _kept(subject, key):
        return found
    if isinstance(subject, Study):
        rules = {name: value for name, value in rules.items() if value != subject.design[name]}
    with REPORTS.filling() as keep, ANSWERS.filling() as keep_answers:
        with snapshot():
            # As it is in this snapshot. An import's judgments are read only if they are needed.
            subject.refresh_from_db()
            state = _state(subject)
            now = key_of([subject.name, subject.created_at, subject.digest, rules, state])
            if key not in ("", now):
                raise OutdatedError
            if found := _kept(subject, now):
                return found
            data = _read(subject, state, keep_answers)
        keep(f"{now}data", data)
        keep(now, results := Results(now, subject.name, rules, _report(data, rules)))
    vars(results)["data"] = data
    return results


def _kept(subject: Subject, key: str) -> Results | None:
    found = REPORTS.get(key)
    is_whole = isinstance(found, Results) and REPORTS.renew(f"{key}data")
    return found if is_whole and found.name == subject.name else None


def _read(subject: Subject, state: dict[str, Any], keep: Keep) -> Any:
    if isinstance(subject, Import):
        return imported_record(subject)
    if isinstance(subject, Game):
        return played_in(subject)
    frozen = (
        subject.name,
        subject.created_at,
        subject.digest,
        subject.simulated,
        subject.erasures,
        subject.dataset.fingerprint,
    )
    stimuli = STIMULI.kept(lambda: frozen, lambda: stimuli_of(subject))
    keep(
        key_of(frozen), answers := answers_to(subject, stimuli, state["answers"], ANSWERS.get(key_of(frozen)))
    )
    return assembled(subject, stimuli, answers)


def _report(data: Any, rules: dict[str, Any]) -> Report:
    if isinstance(data, Collected):
        return report_as_ruled(under(data.record, **rules))
    return games.build_report(data.record) if isinstance(data, Played) else imported_report(data)


def _state(subject: Subject) -> dict[str, Any]:
    """Whatever can change after opening, and so change a result."""
    if isinstance(subject, Import):
        return {}
    changes = _played(subject) if isinstance(subject, Game) else _answered(subject)
    return {"state": subject.state, "dataset": subject.dataset.fingerprint, **changes}


def _answered(study: Study) -> dict[str, Any]:
    return {
        "simulated": study.simulated,
        "answers": mark_of(study),
        "slots": study.slots.aggregate(Count("trial"), Sum("trial")),
        "workers": list(
            study.workers.order_by("pk").values_list("pk", "excluded", "unconfirmed", "withdrew")
        ),
        **withdrawals_of(study),
        "exclusions": list(Exclusion.objects.filter(worker__study=study).order_by("pk").values_list()),
    }


def _played(game: Game) -> dict[str, Any]:
    players = game.players.order_by("pk").values_list(
        "pk", "finished_at", "excluded", "unconfirmed", "withdrew", "erased"
    )
    return {
        "players": list(players),
        "rounds": list(game.rounds.order_by("pk").values_list()),
        "phrases": list(game.phrases.order_by("pk").values_list()),
    }
