"""Reading what a study showed, with its automatic scores. It is frozen, so workers may work meanwhile."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django.db.models import QuerySet
from numpy.typing import NDArray
from pydantic_core import from_json

from analysis.boxes import Scenes
from analysis.erasure import PLACEHOLDER
from analysis.masks import Shapes
from analysis.messages import Message, Remedy
from analysis.scores.measurements import measure
from analysis.scores.metric import Texts
from analysis.scores.registry import METRICS, optional_metrics
from analysis.scores.tokens import note_for
from analysis.studies.cells import BOX
from analysis.studies.system_names import joined_names
from analysis.tasks import results_of
from evalsite.corpus.lookup import texts_by_target
from evalsite.corpus.models import HUMAN
from evalsite.reports.frames import as_text, frame_of
from evalsite.studies.models import Slot, Stimulus, Study
from evalsite.studies.sides import sides_of

Key = tuple[int, int]
Scores = dict[Key, dict[str, float]]

WHAT = ["study", "simulated", "stimulus", "split", "ref_id", "image_id"]
ABOUT_TARGET = ["category", "same_type_distractors", "image_width", "image_height"]
ABOUT_TARGET += [f"target_{side}" for side in BOX]
PORTION = ["wave", "part", "rated"]
"""Columns that a study has only if its targets differ in them."""


class Stimuli(NamedTuple):
    keys: NDArray[np.int64]
    """The primary key of each, rising, in the order of `scenes` and `described`."""
    scenes: Scenes
    described: pd.DataFrame
    """What a judgment's row says of its stimulus."""
    by_system: pd.DataFrame
    score_notes: list[str]


class ShownTarget(NamedTuple):
    source_id: int
    split: str
    ref_id: str
    image_id: str
    category: str
    width: int
    height: int
    box: list[float]
    others: list[dict[str, Any]]
    masks: list[str | None]
    wave: int
    part: int
    rated: bool


class Shown(NamedTuple):
    """One side of a `Stimulus` with its target, at a small part of the model's time and memory."""

    pk: int
    target: ShownTarget
    texts: list[str]
    systems: list[str]
    side: int
    """1 or 2, or 0 if the stimulus has only one."""

    @property
    def key(self) -> Key:
        return self.pk, self.side


def stimuli_of(study: Study, *, optional: tuple[str, ...] = (), scored: bool = True) -> Stimuli:
    """Read and score an opened study's stimuli. `optional` names the optional metrics to run."""
    study.require_opened()
    sides, task = _shown_in(study), results_of(study.labelled_design)
    shown, texts = [each for each in sides if each.side < 2], task.texts
    scores, notes = _scores_of(study, sides if scored else [], optional)
    names = [*WHAT, "system", "decoder", *texts, *ABOUT_TARGET, *PORTION, *METRICS]
    by_system = frame_of(_by_system(study, sides, scores), dict.fromkeys([*names, "side"]))
    by_system = by_system.drop(columns=[name for name in PORTION if (by_system[name] == 1).all()])
    described = by_system.drop_duplicates("stimulus").assign(systems=[joined_names(s.systems) for s in shown])
    scenes = _scenes([each.target for each in shown])
    keys = np.array([each.pk for each in shown])
    if study.design.get("repeated_share"):
        is_repeated = np.isin(keys, list(repeat_slots(study).values_list("stimulus", flat=True)))
        by_system["repeated"] = is_repeated[by_system["stimulus"] - 1]
    return Stimuli(keys, scenes, *task.arranged(described[[*WHAT, "systems", *texts]], by_system), notes)


def _scenes(targets: Sequence[ShownTarget]) -> Scenes:
    shapes = [
        Shapes.of((t.width, t.height), t.category, t.box, t.others, t.masks) for t in targets if t.masks
    ]
    return Scenes([[each.box, *(other["box"] for other in each.others)] for each in targets], shapes)


def repeat_slots(study: Study) -> QuerySet[Slot]:
    """Give the slots whose judgments count only for agreement."""
    return study.slots.filter(number__gt=study.design["judgments"])


def _by_system(study: Study, shown: Sequence[Shown], scores: Scores) -> Iterator[list[Any]]:
    origins = study.labelled_origins
    # Numbered within the study, so that an export does not depend on what else the database holds.
    numbers: dict[int, int] = {}
    for pk, target, texts, systems, side in shown:
        number, key = numbers.setdefault(pk, len(numbers) + 1), (pk, side)
        alike = sum(other["category"] == target.category for other in target.others)
        for system in systems:
            own = {} if system == HUMAN else scores.get(key, {})
            yield [
                *(study.name, study.simulated, number, target.split, target.ref_id, target.image_id),
                *(system, origins.get(system, {}).get("decoder", ""), *texts),
                *(target.category, alike, target.width, target.height, *target.box),
                *(target.wave, target.part, target.rated),
                *(own.get(metric, math.nan) for metric in METRICS),
                side,
            ]


def _shown_in(study: Study) -> list[Shown]:
    """List the stimuli that are judged, in the order of the draw."""
    ids = ("id", "source", "split", "source__source_id", "picture__source_id")
    rows = study.targets.values_list(
        *ids, "category", "width", "height", *map(as_text, ["box", "others", "masks"]), *PORTION
    )
    targets = {
        key: ShownTarget._make([*plain, *map(from_json, [box, others, masks]), wave, part, rated])
        for key, *plain, box, others, masks, wave, part, rated in rows.iterator()
    }
    judged = Stimulus.objects.filter(target__study=study, role=Stimulus.Role.JUDGED).order_by("id")
    stimuli = judged.values_list("id", "target", as_text("texts"), as_text("systems"))
    return [
        Shown(key, targets[target], list(side.texts), list(map(study.label, side.systems)), place)
        for key, target, texts, systems in stimuli.iterator()
        for sides in [sides_of(from_json(texts), from_json(systems))]
        for place, side in enumerate(sides, start=int(len(sides) > 1))
    ]


def _scores_of(study: Study, stimuli: Sequence[Shown], optional: tuple[str, ...]) -> tuple[Scores, list[str]]:
    """Score each stimulus that a system other than `human` wrote, side by side, and add notes."""
    own = [stimulus for stimulus in stimuli if stimulus.systems != [HUMAN]]
    notes = ["CIDEr's frequencies come from the whole split."]
    notes += note_for(text for stimulus in own for text in stimulus.texts)
    for metric in optional_metrics():
        if metric.name not in optional:
            remedy = Remedy(f"; `export` and `report --{metric.name}` can.", "; Export has a zip with it.")
            notes.append(Message(f"{metric.label} was not run", remedy))
    splits = list(_by_split(study, own))
    measured, failures = measure((texts for _, texts in splits), optional if own else ())
    scores: Scores = {}
    for (keys, _), found in zip(splits, measured, strict=True):
        columns = {name: each.items.tolist() for name, each in found.items()}
        scores |= {key: {name: columns[name][row] for name in columns} for row, key in enumerate(keys)}
    return scores, [*notes, *failures.values()]


def _by_split(study: Study, stimuli: Sequence[Shown]) -> Iterator[tuple[list[Key], Texts]]:
    for split in study.design["splits"]:
        within = [stimulus for stimulus in stimuli if stimulus.target.split == split]
        references = texts_by_target(study.dataset, HUMAN, split) if within else {}
        # An erasure can have taken a target's only reference, or the text itself.
        within = [
            each for each in within if each.target.source_id in references and PLACEHOLDER not in each.texts
        ]
        if within:
            theirs = [references[stimulus.target.source_id] for stimulus in within]
            # Frequencies from the study's few targets alone would inflate CIDEr.
            texts = Texts([each.texts for each in within], theirs, list(references.values()))
            yield [each.key for each in within], texts
