from typing import Any

from evalsite.cli.commands import listing
from evalsite.crowd.commands import LifecycleCommand
from evalsite.studies.assignments import assignments_of
from evalsite.studies.kind import STUDY
from evalsite.studies.models import Study
from evalsite.studies.needs import advice_on
from evalsite.studies.quality import MEASURES, quality_of
from evalsite.studies.status import facts_on, lines_on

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
        return lines_on(subject)

    def facts(self, subject: Study, progress: Any) -> dict[str, Any]:
        return facts_on(subject, progress)

    def advice(self, design: Any) -> list[str]:
        return advice_on(design)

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
