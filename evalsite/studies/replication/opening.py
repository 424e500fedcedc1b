"""Checking the pictures for another lab's study, and opening that study here."""

import math
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from django.utils import timezone

from analysis.messages import Message, Option, Remedy
from evalsite.audit.log import record
from evalsite.corpus.bulk import insert, update
from evalsite.corpus.models import HUMAN, Dataset, Expression, System
from evalsite.corpus.names import LONGEST, check_link_name
from evalsite.corpus.screen_copies import ScreenCopy, is_large, make_all
from evalsite.corpus.store import Stored, prepare_dataset
from evalsite.crowd.languages.designs import has_built_in_consent
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import models_of
from evalsite.errors import InputError
from evalsite.storage.database import writing
from evalsite.studies import lifecycle
from evalsite.studies.candidates import Candidate
from evalsite.studies.draw import Drawn, Plan
from evalsite.studies.gold_items import Known
from evalsite.studies.models import Study, StudyTarget
from evalsite.studies.pairing import paired
from evalsite.studies.portions import Portion
from evalsite.studies.replication.package import Package
from evalsite.studies.replication.pictures import Pictures, find_pictures
from evalsite.studies.study_file import parse_design
from evalsite.studies.tasks.base import Task

MARK = "replicates"
"""The key of a system's origin that names the original study."""


@dataclass(frozen=True)
class Replica:
    """A replication that has been checked, and of which nothing is stored yet."""

    package: Package
    design: Task
    pictures: Pictures

    @property
    def judgments(self) -> int:
        slots, sides = self.design.judgments, self.design.sides
        return sum(math.comb(len(t.stimuli), sides) * (slots + t.repeated) for t in self.package.targets)

    @property
    def has_own_consent(self) -> bool:
        return self.design.consent != parse_design(self.package.design).consent

    @property
    def consent_lines(self) -> list[str]:
        return [line for line in self.design.consent.splitlines() if line.strip()]

    @property
    def differences(self) -> list[str]:
        """How it departs from the original, in sentences."""
        erased, waves = self.package.erased, self.package.later_waves
        return [
            *["The consent text differs from the original's."] * self.has_own_consent,
            *["The original's judgments were made by a program, not by people."] * self.package.simulated,
            *self.pictures.differences,
            *[f"Stimuli that are left out, as a game's player had a text erased: {erased:,}."] * bool(erased),
            *[f"The original's later waves are not part of it: {waves:,}."] * bool(waves),
        ]

    @property
    def original(self) -> dict[str, Any]:
        design, digest = self.package.design, self.package.digest
        named = {"study": design["name"], "dataset": design["dataset"], "digest": digest}
        return named | {"differences": self.differences}

    @property
    def notes(self) -> list[str]:
        said = "This replicates the study {study} (design {digest:.12}) on {dataset}, from its export."
        return [said.format_map(self.original), *self.differences]

    @property
    def advice(self) -> list[str]:
        if self.has_own_consent or has_built_in_consent(self.design):
            return []
        remedy = Remedy("delete the study and repeat this with --consent FILE", "give your own below")
        cause = "Workers get the first lab's own consent text. If that names the lab or its approval, "
        return [Message(cause, remedy, ".")]


def checked_replica(
    package: Package, folders: Sequence[Path], name: str | None = None, consent: str | None = None
) -> Replica:
    """Check everything that could stand in the way, without storing anything."""
    keys = package.design | ({} if consent is None else {"consent": consent})
    if name is not None:
        check_link_name("study", name)
        keys["name"] = name
    design = parse_design(keys)
    _require_free(design.name)
    design = design.model_copy(update={"dataset": next(_dataset_names(design))})
    return Replica(package, design, find_pictures(package, folders))


def _require_free(name: str) -> None:
    if any(model.objects.filter(name=name).exists() for model in models_of(Reported)):
        raise InputError(f"The name {name!r} is taken here. Give another as ", Option("name"), ".")


def _dataset_names(design: Task) -> Iterator[str]:
    """Offer free names for the study's own dataset, which must not pass for the whole of the original's."""
    stem = f"{design.dataset}-for-{design.name}"[: LONGEST - 6].strip()
    names = (stem + f"-{number}" * (number > 1) for number in count(1))
    return (name for name in names if not Dataset.objects.filter(name=name).exists())


def prepare_opening(replica: Replica, stage: Callable[[str], object] = str) -> Callable[[], Study]:
    """Store the pictures, which is slow, and give the step that writes all the rows or none."""
    stage("Copying pictures")
    files = replica.pictures.stored()
    copies = {
        each.id: ScreenCopy(
            files[each.id], each.file_name, each.least_side, is_large(each.width, each.height)
        )
        for each in replica.package.pictures
    }
    stage("Preparing pictures")
    make_all(copies.values())
    store = prepare_dataset(replica.design.dataset, replica.package.records(), lambda _: files)
    return partial(_open, replica, store, copies)


def _open(replica: Replica, store: Callable[[], Stored], copies: dict[str, ScreenCopy]) -> Study:
    package, design = replica.package, replica.design
    with writing():
        _require_free(design.name)
        dataset, is_new, _ = store()
        if not is_new:
            raise InputError(f"A dataset {dataset.name!r} was made meanwhile. Try again.")
        pictures = dict(dataset.pictures.values_list("source_id", "pk"))
        plan = _plan(replica, dataset, pictures)
        origins = {system: _origin(replica, system) for system in design.systems}
        _store_systems(package, plan, origins)
        study = Study.objects.create(
            name=design.name, key=secrets.token_hex(16), dataset=dataset, design=design.model_dump()
        )
        lifecycle.freeze(study, plan, {pictures[key]: copy.name for key, copy in copies.items()})
        _keep_as_frozen(study, package)
        study.origins, study.notes = origins, plan.notes
        study.state, study.opened_at = Study.State.OPEN, timezone.now()
        study.save()
        record(study.name, f"Opened it as a replication of {package.design['name']}.")
    return study


def _keep_as_frozen(study: Study, package: Package) -> None:
    """Put the original's values in place of those that freezing works out anew."""
    study.boundaries = package.boundaries.model_dump() if package.boundaries else {}
    rated = {each.ref_id: each.rated for each in package.known}
    keys = study.targets.values_list("pk", "source__source_id")
    update(StudyTarget, "rated", {key: rated[ref_id] for key, ref_id in keys if ref_id in rated})


def _plan(replica: Replica, dataset: Dataset, pictures: dict[str, int]) -> Plan:
    """Make the plan that the original froze. Nothing is drawn, since this version might draw otherwise."""
    package, targets = replica.package, dict(dataset.targets.values_list("source_id", "pk"))
    picture = {thing: pictures[key] for thing, key in package.picture_of.items()}
    drawn = []
    for each in package.targets:
        texts = {system: shown.texts for shown in each.stimuli for system in shown.systems}
        target = Candidate(targets[each.ref_id], each.ref_id, picture[each.object], each.split, texts)
        stimuli = {tuple(shown.texts): shown.systems for shown in each.stimuli}
        drawn.append(Drawn(target, stimuli, Portion(each.part, each.rated, each.repeated)))
    known = [Known(targets[k.ref_id], picture[k.object], k.texts, k.truth, k.role) for k in package.known]
    notes = [*replica.notes, *(f"In the original: {note}" for note in package.notes)]
    return Plan(replica.design, dataset, paired(replica.design, drawn), notes, known)


def _origin(replica: Replica, system: str) -> dict[str, Any]:
    """Nest the first lab's origin, so that a model which it names is not taken for one of ours."""
    theirs = replica.package.origins.get(system, {})
    decoder = {"decoder": str(theirs["decoder"])} if "decoder" in theirs else {}
    return decoder | {"original": theirs, MARK: replica.original}


def _store_systems(package: Package, plan: Plan, origins: dict[str, dict[str, Any]]) -> None:
    for name in (each for each in plan.design.systems if each != HUMAN):
        scores = {
            t.ref_id: each.scores for t in package.targets for each in t.stimuli if name in each.systems
        }
        system = System.objects.create(
            dataset=plan.dataset, name=name, origin=origins[name], carried_scores=scores
        )
        rows = (
            (system.pk, each.target.id, position, text)
            for each in plan.drawn
            for position, text in enumerate(each.target.texts.get(name, []))
        )
        insert(Expression, ["system_id", "target_id", "position", "text"], rows)
