"""A study's data as files."""

import json
from pathlib import Path

from analysis.spreadsheet import write_csv
from analysis.studies.locate import hits
from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.studies.models import Study


def export_study(study: Study, folder: Path) -> list[Path]:
    record, uncounted = collect(study)
    judgments = record.judgments.assign(
        hit=hits(record.judgments, record.design),
        fully_judged=record.judgments["stimulus"].isin(record.counted["stimulus"]),
    )
    files = {"judgments.csv": judgments, "stimuli.csv": record.stimuli, "uncounted.csv": uncounted}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, frame in files.items():
            write_csv(frame, folder / name)
        (folder / "study.json").write_text(json.dumps(record.study, indent=2), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror}.") from error
    return [folder / name for name in [*files, "study.json"]]
