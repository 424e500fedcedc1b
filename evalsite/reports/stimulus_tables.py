"""A study's stimuli as tables, with their automatic scores. Workers cannot change them."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.boxes import Scenes
from analysis.scores.registry import METRICS
from analysis.studies.cells import BOX
from analysis.studies.system_names import joined_names
from analysis.tasks import results_of
from evalsite.corpus.models import HUMAN
from evalsite.reports.frames import frame_of
from evalsite.reports.stimuli import Shown, shown_in
from evalsite.reports.stimulus_scores import Scores, score_stimuli
from evalsite.studies.models import Study

WHAT = ["study", "simulated", "stimulus", "split", "ref_id", "image_id"]
ABOUT_TARGET = ["category", "same_type_distractors", "image_width", "image_height"]
ABOUT_TARGET += [f"target_{side}" for side in BOX]


class Stimuli(NamedTuple):
    keys: NDArray[np.int64]
    """The primary key of each, rising, in the order of `scenes` and `described`."""
    scenes: Scenes
    described: pd.DataFrame
    """What a judgment's row says of its stimulus."""
    by_system: pd.DataFrame
    score_notes: list[str]


def stimuli_of(study: Study, *, optional: tuple[str, ...] = (), scored: bool = True) -> Stimuli:
    """Read and score an opened study's stimuli. `optional` names the optional metrics to run."""
    study.require_opened()
    shown, texts = shown_in(study), results_of(study.design).texts
    scores, notes = score_stimuli(study, shown if scored else [], optional)
    names = [*WHAT, "system", "decoder", *texts, *ABOUT_TARGET, *METRICS]
    by_system = frame_of(_by_system(study, shown, scores), dict.fromkeys(names))
    described = by_system.drop_duplicates("stimulus").assign(systems=[joined_names(s.systems) for s in shown])
    scenes = Scenes([[each.target.box, *(other["box"] for other in each.target.others)] for each in shown])
    keys = np.array([each.pk for each in shown])
    return Stimuli(keys, scenes, described[[*WHAT, "systems", *texts]], by_system, notes)


def _by_system(study: Study, shown: Sequence[Shown], scores: Scores) -> Iterator[list[Any]]:
    # Numbered within the study, so that an export does not depend on what else the database holds.
    for number, (key, target, texts, systems) in enumerate(shown, start=1):
        alike = sum(other["category"] == target.category for other in target.others)
        for system in systems:
            own = {} if system == HUMAN else scores.get(key, {})
            yield [
                *(study.name, study.simulated, number, target.split, target.ref_id, target.image_id),
                *(system, study.origins.get(system, {}).get("decoder", ""), *texts),
                *(target.category, alike, target.width, target.height, *target.box),
                *(own.get(metric, math.nan) for metric in METRICS),
            ]
