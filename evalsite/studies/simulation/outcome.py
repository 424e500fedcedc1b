"""What is said once simulated workers have filled a study."""

from collections.abc import Mapping

from evalsite.studies.look_status import standing_of
from evalsite.studies.models import Study
from evalsite.studies.progress import progress_of
from evalsite.studies.simulation.persona import HONEST
from evalsite.studies.simulation.spammers import caught


def outcome_of(study: Study, kinds: Mapping[str, str], spammers: float) -> str:
    """Say how far they got, and whom the rules excluded. `kinds` is by `Worker.key`."""
    made, standing = progress_of(study), standing_of(study)
    waiting = f" {made.leased:,} slots are leased to workers who stopped." if made.leased else ""
    lines = [
        f"{made.filled:,} of {made.slots:,} judgments, by {made.workers:,} SIMULATED workers.{waiting}",
        *([standing.headline] if standing else []),
    ]
    if study.design.get("checks"):
        excluded, came = caught(study, kinds)
        wronged, honest = excluded.pop(HONEST, 0), came.pop(HONEST, 0)
        lines.append(
            f"Excluded: {excluded.total():,} of {came.total():,} spammers, "
            f"and {wronged:,} of {honest:,} honest workers."
        )
    elif spammers:
        lines.append("The study has no checks, so the spammers' judgments count.")
    return "\n".join(lines)
