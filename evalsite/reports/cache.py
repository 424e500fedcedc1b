"""The results that a visit to the console computed, kept with the data that they were made from.

A page links to its figures, downloads and stimuli by the key of its results, so all are of one moment
however many answers come meanwhile.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis.studies.cells import Cell, Judged, judged_in
from analysis.studies.report import Report
from evalsite.crowd.models import Reported
from evalsite.errors import OutdatedError
from evalsite.reports.erasures import clear_outdated_caches
from evalsite.reports.kinds import reporter_of
from evalsite.reports.snapshot import snapshot
from evalsite.storage.caches import ANSWERS, REPORTS, key_of


@dataclass(frozen=True)
class Results:
    key: str
    name: str
    rules: dict[str, Any]
    """Those that differ from the frozen ones."""
    report: Report

    @cached_property
    def data(self) -> Any:
        """The reporter's data behind the report. They are read only if they are used."""
        if (data := REPORTS.get(f"{self.key}data")) is None:
            raise OutdatedError
        return data

    def judged(self, cell: Cell | None = None) -> Judged:
        """Give the judgments behind the cells of a study's or a game's report, as `judged_in` does."""
        return judged_in(self.data.record.under(**self.rules) if self.rules else self.data.record, cell)


def kept_results(subject: Reported, key: str = "", **rules: Any) -> Results:
    """Give the results under `key`, or the current ones without it.

    Raises OutdatedError if those are no longer kept and cannot be made again, because the data have changed.
    """
    clear_outdated_caches()
    if found := _kept(subject, key):
        return found
    reporter = reporter_of(subject)
    reporter.catch_up()
    rules = {name: value for name, value in rules.items() if value != subject.design[name]}
    with REPORTS.filling() as keep, ANSWERS.filling() as keep_answers:
        with snapshot():
            # As it is in this snapshot. An import's judgments are read only if they are needed.
            subject.refresh_from_db()
            state = reporter.state()
            now = key_of([subject.name, subject.created_at, subject.digest, rules, state])
            if key not in ("", now):
                raise OutdatedError
            if found := _kept(subject, now):
                return found
            data = reporter.read_again(state, keep_answers)
        keep(f"{now}data", data)
        keep(now, results := Results(now, subject.name, rules, reporter.report(data, rules)))
    vars(results)["data"] = data
    return results


def _kept(subject: Reported, key: str) -> Results | None:
    found = REPORTS.get(key)
    is_whole = isinstance(found, Results) and REPORTS.renew(f"{key}data")
    return found if is_whole and found.name == subject.name else None
