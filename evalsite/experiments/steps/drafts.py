"""The step that drafts one study or game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.messages import Message, Remedy
from evalsite.corpus.lookup import find_dataset, require_split
from evalsite.corpus.models import HUMAN
from evalsite.crowd.design_file import SIZED_TWICE
from evalsite.crowd.languages.designs import translated
from evalsite.crowd.lifecycle import store_plan
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import AnyKind, kind_for, kinds, require_name_free
from evalsite.errors import InputError
from evalsite.experiments.files import naming, require_key
from evalsite.experiments.models import Experiment
from evalsite.experiments.spec import Spec
from evalsite.experiments.steps.base import Step, digest
from evalsite.experiments.steps.generation import Generation
from evalsite.experiments.steps.results import queue_after
from evalsite.jobs.models import Job


@dataclass(kw_only=True, eq=False)
class Drafting(Step):
    kind = "draft"

    experiment: Experiment
    design: Any
    subject: Subject | None = None
    """What it drafted, under whatever name that has now, or else what has taken its name."""

    @property
    def of_kind(self) -> AnyKind:
        return kind_for({"task": self.design.task})

    def compare(self) -> None:
        """Work out whether to draft it. Only a draft of its own that nobody has touched is drafted again."""
        made = self.experiment.drafts.get(self.key, {})
        own = _subject(key=made["key"]) if made else None
        self.subject = own or _subject(name=self.key)
        if self.subject is None:
            return
        if own is None:
            self.note = f"A {self.subject.noun} of this name was there already, and stays as it is."
        elif made["asked"] != self.identity:
            if own.state != own.State.DRAFT:
                self.note = "It has been opened, so the change to its entry in the file was not applied."
            elif digest(own.design) != made["design"]:
                self.note = (
                    "It has been edited, so the file's change was not applied. Delete it to draft it anew."
                )
        self.stored = bool(self.note) or made["asked"] == self.identity

    def check(self, device: str) -> None:
        require_name_free(self.key, self.of_kind.model)
        dataset = find_dataset(self.dataset)
        for split in self.design.splits:
            require_split(dataset, split)
        needs = (step for step in self.needs if isinstance(step, Generation) and not step.stored)
        coming = {name: step.needs_pictures() for step in needs for name in step.decoders}
        self.of_kind.foresee(translated(self.design), dataset, coming)

    def queue(self, device: str) -> Job:
        return queue_after(self, Job.Kind.EXPERIMENT_DRAFT, self.experiment)

    def draw(self) -> Callable[[], str]:
        """Draw the targets, and give the function that stores the draft. Pictures can be added later."""
        design, lack = translated(self.design), Message()
        try:
            plan = self.of_kind.plan(design)
        except InputError:
            plan = self.of_kind.plan_with_every_picture(design)
            fetch = f" If they are COCO's, `fetch_pictures DIR/studies/{self.key}.toml` downloads just those."
            lack = Message(
                " It can be opened once its pictures are there.", Remedy(fetch, " Add them under Data.")
            )

        def store() -> str:
            experiment = Experiment.objects.select_for_update().get(pk=self.experiment.pk)
            if self.subject is None and _subject(name=self.key):
                raise InputError(f"The name {self.key!r} was taken meanwhile.")
            store_plan(plan, self.subject)
            draft = self.of_kind.model.objects.get(name=self.key)
            made = {"key": draft.key, "asked": self.identity, "design": digest(draft.design)}
            experiment.drafts[self.key] = made
            experiment.save(update_fields=["drafts"])
            return Message(f"Drafted the {draft.noun} {draft.name!r}.", lack)

        return store


def _subject(**having: str) -> Subject | None:
    return next(filter(None, (kind.model.objects.filter(**having).first() for kind in kinds())), None)


def drafting_step(
    experiment: Experiment, spec: Spec, entry: Mapping[str, Any], steps: Sequence[Step]
) -> Drafting:
    with naming(entry["name"]):
        design = _design_of(spec, entry)
        names = [name for key in design.systems for name in _first_run(spec, key)]
        needs = [
            step
            for step in steps
            if isinstance(step, Generation)
            and step.dataset == design.dataset
            and step.decoders.keys() & names
            and step.split in (design.splits or [step.split])
        ]
        _require_texts(design, needs)
    design = design.model_copy(update={"systems": list(dict.fromkeys(names))})
    step = Drafting(
        identity=digest(["draft", entry, design.dataset, design.splits, names]),
        title=f"Draft the {kind_for(entry).model.noun} {design.name}",
        place=design.name,
        key=design.name,
        dataset=design.dataset,
        needs=list(needs),
        experiment=experiment,
        design=design,
    )
    step.compare()
    return step


def _design_of(spec: Spec, entry: Mapping[str, Any]) -> Any:
    """Read an entry as a study or game file. By default it has the first dataset, and its splits."""
    datasets = {each.name: each for each in spec.datasets}
    require_key("dataset in this file named", name := entry.get("dataset", spec.datasets[0].name), datasets)
    if {"detect", "targets"} <= entry.keys():
        raise InputError(SIZED_TWICE)
    if isinstance(entry.get("catalogue"), str):
        raise InputError("An experiment reads no other file. Leave out catalogue, and add it to the draft.")
    splits = {"splits": datasets[name].splits} if entry.get("systems") else {}
    design = kind_for(entry).design({"dataset": name, **splits, **entry})
    made = any(key in spec.systems and not spec.systems[key].imported for key in design.systems)
    if made and (others := [split for split in design.splits if split not in datasets[name].splits]):
        raise InputError(f"The systems do not describe {others[0]}. Add it to the splits of {name}.")
    if design.name != entry["name"]:
        raise InputError("Its name has a space at one end.")
    translated(design)
    return design


def _first_run(spec: Spec, key: str) -> list[str]:
    if key == HUMAN and key not in spec.systems:
        return [HUMAN]
    require_key("system", key, spec.systems)
    stored = spec.stored_systems(key)
    return [each.name for each in stored if each.seed == stored[0].seed]


def _require_texts(design: Any, needs: Sequence[Generation]) -> None:
    shown = getattr(design, "texts_shown", 1)
    for step in needs:
        if step.keys.n < shown:
            raise InputError(
                f"It shows {shown} expressions together, so {step.place} needs n = {shown} or more."
            )
