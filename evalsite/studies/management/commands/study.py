from typing import Any

from evalsite.cli.commands import listing
from evalsite.crowd.commands import LifecycleCommand
from evalsite.studies.assignments import assignments_of
from evalsite.studies.kind import STUDY
from evalsite.studies.models import Study
from evalsite.studies.progress import progress_of
from evalsite.studies.quality import MEASURES, quality_of

ACTIONS = {
    "create": "check a study file, store it as a draft and say what it needs",
    "open": "freeze a draft or resume a paused study, and print the join link",
    "pause": "let nobody new in; those at work can finish",
    "close": "stop collecting",
    "status": "say how far the study has got",
    "workers": "list the assignments with their completion codes, and each worker's quality",
    "exclude": "stop counting a worker's answers, and reopen their slots",
    "reinstate": "revoke an exclusion",
}


class Command(LifecycleCommand[Study]):
    help = "Create and run a study."
    actions = ACTIONS
    listings = ("status", "workers")
    kind, places = STUDY, "slots"
    excluded = ": {:,} judgments no longer count."
    reinstated = ": {:,} answers had a free slot and count again."

    def summary(self, subject: Study) -> list[str]:
        made = progress_of(subject)
        awaited = f", {made.unconfirmed:,} not yet confirmed by the crowd service" if made.unconfirmed else ""
        if made.provisional:
            awaited += f"; {made.provisional:,} of the judgments go if their paid workers do not finish"
        return [
            f"Judgments: {made.filled:,} of {made.slots:,} "
            f"({made.leased:,} slots leased, {made.free:,} free{awaited})",
            f"Stimuli fully judged: {made.fully_judged:,} of {made.stimuli:,}",
            f"Workers: {made.workers:,} ({made.excluded:,} excluded)",
        ]

    def facts(self, subject: Study, progress: Any) -> dict[str, Any]:
        return {"simulated": subject.simulated, "free": progress.free}

    def advice(self, design: Any) -> list[str]:
        # Loads SciPy, which no other action needs.
        from analysis.power.outlook import outlook

        found = outlook(design.model_dump())
        return [f"{found.note()} `plan` gives the assumptions and the cost."] if found else []

    def workers(self, name: str, format: str, **_: Any) -> str:
        study = self.find(name)
        rows = assignments_of(study)
        quality = {row["worker"]: row for row in quality_of(study)}
        for row in rows:
            measured = quality[row["worker"]]
            row |= {key: measured[key] for key in (*MEASURES, "unconfirmed", "erased")}
            row["excluded"] = row.pop("excluded")
        return listing(
            rows if format == "json" else list(map(_brief, rows)), format, "Nobody has joined yet."
        )


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    """A worker's row, narrow enough for a terminal."""
    passed, unconfirmed = row.pop("checks_passed"), row.pop("unconfirmed")
    row["checks"] = f"{passed}/{row['checks']}" if row["checks"] else None
    row["state"] += ", unconfirmed" * unconfirmed + ", erased" * row.pop("erased")
    short = {"server_seconds": "by server", "straight_lining": "straight"}
    return {short.get(key, key): value for key, value in row.items()}
