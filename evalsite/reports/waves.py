"""The waves that were added to a study, as plain data."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from evalsite.crowd.models import requoted
from evalsite.studies.models import Study


def waves_of(study: Study) -> dict[str, Any]:
    """Give the keys of study.json that an extended study has. Wave 1 is the design itself.

    `ended_waves` numbers those that were stopped or closed for good, whatever the study's state is now.
    """
    waves = [
        {"wave": each.number, "targets": each.targets, "digest": each.digest}
        | {key: list(map(study.label, getattr(each, key))) for key in ("systems", "against")}
        | {"notes": requoted(each.notes, study.labels), "opened_at": each.opened_at.isoformat()}
        for each in study.waves.order_by("number")
    ]
    if not waves:
        return {}
    ended = study.slots.filter(retired=True).values_list("stimulus__target__wave", flat=True).distinct()
    return {"waves": waves, "ended_waves": sorted(ended)}


def uncounted_by_wave(stimuli: pd.DataFrame, answers: pd.DataFrame, reasons: Sequence[str]) -> dict[str, Any]:
    """Count each wave's answers that have one of these `reasons`, under one key, if there are waves."""
    if "wave" not in stimuli:
        return {}
    waves = stimuli.groupby("stimulus")["wave"].first()
    counts = answers.groupby([answers["stimulus"].map(waves), "reason"]).size()
    each = [{why: int(counts.get((wave, why), 0)) for why in reasons} for wave in range(1, waves.max() + 1)]
    return {"uncounted_by_wave": each}
