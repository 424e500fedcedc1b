"""The report and the export of a study."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from django.db.models import Count, Sum

from analysis.scores.registry import METRICS, signature_parts
from analysis.spreadsheet import csv_bytes
from analysis.studies import build_report
from analysis.studies.build import report_as_ruled
from analysis.studies.folder import data_files, json_files, write_folder
from analysis.studies.record import Record
from analysis.studies.report import Report
from evalsite.corpus.expression_scores import state_of_scorers
from evalsite.errors import InputError
from evalsite.reports.answers import answers_to, mark_of
from evalsite.reports.collect import Collected, assembled, collect
from evalsite.reports.columns import with_columns
from evalsite.reports.erasures import withdrawals_of
from evalsite.reports.kinds import ABOUT, Reporter, Rules
from evalsite.reports.model_scores import with_model_scores
from evalsite.reports.questionnaire import state_of_replies, with_counts
from evalsite.reports.replication import original_of, package_of, with_original
from evalsite.reports.stimuli import stimuli_of
from evalsite.storage.caches import ANSWERS, STIMULI, Keep, key_of
from evalsite.studies import quality
from evalsite.studies.looks import decide_due
from evalsite.studies.models import Exclusion, Study
from evalsite.studies.replication.package import FILE


class StudyReporter(Reporter[Study, Collected]):
    exporting = "Scoring, and making tables and figures"
    files = {
        "judgments.csv": "a row for each judgment",
        "stimuli.csv": "a row for each target and system",
        "uncounted.csv": "answers that do not count, and why",
        "workers.csv": "a row for each worker",
        "study.json": "the frozen design",
        FILE: "what another lab needs to open the same study, given the pictures",
    } | ABOUT
    counts_distractors = takes_metrics = True

    def catch_up(self) -> None:
        decide_due(self.subject)

    def state(self) -> dict[str, Any]:
        study = self.subject
        return {
            "state": study.state,
            "dataset": study.dataset.fingerprint,
            "names": [study.dataset.name, study.systems, study.origins],
            "metrics": [METRICS, signature_parts(())],
            "scorers": state_of_scorers(study.dataset),
            "simulated": study.simulated,
            "looks": study.looks.count(),
            "waves": study.waves.count(),
            "answers": mark_of(study),
            "slots": study.slots.aggregate(Count("trial"), Sum("trial")),
            "workers": list(
                study.workers.order_by("pk").values_list("pk", "excluded", "unconfirmed", "withdrew")
            ),
            **withdrawals_of(study),
            **state_of_replies(study),
            "exclusions": list(Exclusion.objects.filter(worker__study=study).order_by("pk").values_list()),
        }

    def read(self, optional: tuple[str, ...] = ()) -> Collected:
        self.catch_up()
        study = self.subject
        data = collect(study, optional=optional, scored=not original_of(study))
        return self._completed(data)

    def _completed(self, data: Collected) -> Collected:
        data = with_counts(self.subject, with_original(self.subject, data))
        return data._replace(record=with_model_scores(self.subject, data.record))

    def read_again(self, state: dict[str, Any], keep: Keep) -> Collected:
        study = self.subject
        frozen = [study.name, study.created_at, study.digest, study.simulated, study.erasures]
        frozen += [state["dataset"], state["metrics"], study.systems, state["waves"]]
        stimuli = STIMULI.kept(lambda: frozen, lambda: stimuli_of(study, scored=not original_of(study)))
        answers = answers_to(study, stimuli, state["answers"], ANSWERS.get(key_of(frozen)))
        keep(key_of(frozen), answers)
        return self._completed(assembled(study, stimuli, answers))

    def record(self) -> Record:
        self.catch_up()
        return collect(self.subject, scored=False).record

    def report(self, data: Collected, rules: Rules) -> Report:
        try:
            record = data.record.under(**rules)
        except ValueError as error:
            raise InputError(str(error)) from error
        return report_as_ruled(record)

    def current_report(self, optional: tuple[str, ...] = (), **rules: Any) -> Report:
        return self.report(self.read(optional), rules)

    def export(self, data: Collected, folder: Path) -> None:
        write = partial(write_folder, data.record, data.uncounted, workers=self._workers(data))
        self._publish(write, folder, {FILE: partial(self.file, data, None, FILE)})

    def export_for_download(self, data: Collected, folder: Path, optional: tuple[str, ...]) -> None:
        if optional and not original_of(self.subject):
            stimuli = stimuli_of(self.subject, optional=optional)
            facts = data.record.study | {"score_notes": stimuli.score_notes}
            rows = with_columns(stimuli.by_system, self.subject.dataset)
            record = replace(data.record, study=facts, stimuli=rows)
            data = data._replace(record=with_model_scores(self.subject, record))
        self.export(data, folder)

    def file(self, data: Collected, report: Report | None, name: str) -> bytes:
        if name == FILE:
            return package_of(self.subject, data.record)
        workers = self._workers(data) if name in ("workers.csv", "dictionary.csv") else None
        if name in (frames := data_files(data.record, data.uncounted, workers)):
            return csv_bytes(frames[name])
        files = json_files(report or build_report(data.record), ("study.json", data.record.study))
        return files[name].encode()

    def _workers(self, data: Collected) -> pd.DataFrame:
        rows = quality.quality_of(self.subject, roster=data.roster)
        workers = pd.DataFrame(rows, columns=list(quality.COLUMNS))
        # These are empty for somebody whose answers were erased, which must not make fractions of the rest.
        workers = workers.astype(dict.fromkeys(["stimuli", "checks_passed", "checks"], "Int64"))
        workers.insert(0, "simulated", self.subject.simulated)
        return workers
