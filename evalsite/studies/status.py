"""What `study status` and `study workers` say."""

from typing import Any

from evalsite.studies.assignments import assignments_of
from evalsite.studies.look_status import standing_of
from evalsite.studies.models import Study
from evalsite.studies.progress import Progress, progress_of
from evalsite.studies.quality import MEASURES, quality_of


def lines_on(study: Study) -> list[str]:
    made = progress_of(study)
    awaited = f", {made.unconfirmed:,} not yet confirmed by the crowd service" if made.unconfirmed else ""
    if made.provisional:
        awaited += f"; {made.provisional:,} of the judgments go if their paid workers do not finish"
    standing = standing_of(study)
    return [
        f"Judgments: {made.filled:,} of {made.slots:,} "
        f"({made.leased:,} slots leased, {made.free:,} free{awaited})",
        f"Stimuli fully judged: {made.fully_judged:,} of {made.stimuli:,}",
        f"Workers: {made.workers:,} ({made.excluded:,} excluded)",
        *(standing.lines if standing else []),
    ]


def facts_on(study: Study, progress: Progress) -> dict[str, Any]:
    """Give the keys that its JSON has beside those of `progress`."""
    standing = standing_of(study)
    return {"simulated": study.simulated, "free": progress.free, "sequential": standing and standing.facts}


def worker_rows(study: Study) -> list[dict[str, Any]]:
    """Give a row for each assignment, with the quality of its worker's answers."""
    rows = assignments_of(study)
    quality = {row["worker"]: row for row in quality_of(study)}
    for row in rows:
        measured = quality[row["worker"]]
        row |= {key: measured[key] for key in (*MEASURES, "unconfirmed", "erased")}
        row["excluded"] = row.pop("excluded")
    return rows
