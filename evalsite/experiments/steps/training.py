"""The step that trains one run of a model."""

import math
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.conf import settings as site
from django.db.models import Q

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.experiments.files import naming
from evalsite.experiments.parts import DatasetKeys
from evalsite.experiments.spec import Spec
from evalsite.experiments.steps.base import AGAIN, Conflict, Ground, Step, Work, differences, digest
from evalsite.jobs import states
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.submit import require_pictures, require_runner, submit
from evalsite.jobs.submit_training import require_features, require_idle, settings_for, training_job
from generators.manifest import Manifest, read_manifest
from generators.settings import Settings, reward_weights


@dataclass(kw_only=True, eq=False)
class Training(Step):
    kind = "model"

    name: str
    home: Dataset
    splits: dict[str, str]
    targets: int
    ground: Ground
    settings: Settings
    parent: "Training | None"
    model: TrainedModel | None

    @cached_property
    def manifest(self) -> Manifest | None:
        """What its folder held when it was planned."""
        return read_manifest(self.model.folder) if self.model else None

    def compare(self) -> None:
        """Work out whether the stored model is the one asked for, can become it, or is in the way."""
        if self.model is None:
            return
        self.is_to_change = bool(self._differences(self.model))
        if not (self.model.summary or self.manifest):
            if self.parent and self.parent.conflicts:
                self.conflicts = [Conflict(self.model, f"is to start from {self.parent.name!r}")]
        elif (
            reason := self._other_settings(self.model)
            or self._other_start()
            or self._other_pictures(self.model)
        ):
            self.conflicts = [Conflict(self.model, reason)]
        else:
            self.stored = bool(self.model.summary) and self.model.settings["epochs"] == self.settings.epochs

    def _differences(self, model: TrainedModel, *, but: str = "") -> str:
        stored = Settings.model_validate(model.settings).applicable()
        stored |= {key: getattr(model, key) for key in self.splits} | {"from": self._start_of(model)}
        asked = {"from": self.parent and self.parent.name} | self.splits | self.settings.applicable()
        return differences(stored, {key: value for key, value in asked.items() if key != but})

    def _start_of(self, model: TrainedModel) -> str | None:
        if model.start and model.start.dataset_id != model.dataset_id:
            return f"{model.start.dataset}/{model.start}"
        return model.start.name if model.start else None

    def _other_settings(self, model: TrainedModel) -> str:
        if differing := self._differences(model, but="epochs"):
            return f"has {differing}"
        done = len(self.manifest.history) if self.manifest else model.settings["epochs"]
        return f"has been trained for {done} epochs, not {self.settings.epochs}" * (
            done > self.settings.epochs
        )

    def _other_start(self) -> str:
        if self.parent is None:
            return ""
        if not self.parent.stored:
            return f"was begun from {self.parent.name!r}, which is to change"
        ours, theirs = self.manifest, self.parent.manifest
        if ours and ours.start and theirs and theirs.best and ours.start.checkpoint != theirs.best.checkpoint:
            return f"was begun from an earlier checkpoint of {self.parent.name!r}"
        return ""

    def _other_pictures(self, model: TrainedModel) -> str:
        seen = [(self.home, split) for split in self.splits.values()]
        when = self.ground.on_added_pictures(model.pictured, seen)
        return when and f"was begun {when}"

    def check(self, device: str) -> None:
        require_runner(queue=True)
        require_features(self.settings.features, queue=True)
        self._require_means()
        if self.model and self.is_to_change:
            require_idle(self.model, but=self._stoppable(self.model))

    def unsaved(self) -> TrainedModel:
        """Give the model as the file describes it."""
        settings, start = self.settings.model_dump(mode="json"), self.parent and self.parent.model
        fields = {"settings": settings, "start": start, "key": secrets.token_hex(8), **self.splits}
        return TrainedModel(dataset=self.home, name=self.name, **fields)

    def queue(self, device: str) -> Job:
        # `train` takes the same lock.
        list(Dataset.objects.select_for_update().filter(pk=self.home.pk).values_list("pk"))
        self.model = self.home.trained_models.filter(name=self.name).first() or self.unsaved()
        if not self.model.pk:
            self.model.save()
        elif self._differences(self.model):
            self._change(self.model)
        return submit(training_job(self.model, device, next(iter(self.awaited()), None), queue=True))

    def _require_means(self) -> None:
        # The package of scores loads pandas, which planning does without.
        from analysis.scores.meteor_program import meteor_problem

        for split in self.splits.values():
            require_pictures(self.settings, self.home, split)
        if site.REDIS_URL:  # Another machine may train it.
            return
        if "meteor" in reward_weights(self.settings.reward) and (problem := meteor_problem()):
            raise InputError(f"Its reward needs METEOR. {problem}")
        if self.settings.weights and not Path(self.settings.weights).is_file():
            raise InputError(f"weights: there is no file {self.settings.weights}.")

    def _stoppable(self, model: TrainedModel) -> list[Job]:
        """Give the jobs of experiments that use the model, and can be cancelled with no loss."""
        using = Job.objects.filter(Q(model=model) | Q(model__start=model), experiments__isnull=False)
        jobs = using.filter(state__in=states.UNENDED).distinct()
        return [job for job in jobs if job.state == Job.State.QUEUED or job.abandoned or self.ground.gone]

    def _change(self, model: TrainedModel) -> None:
        """Give the file's settings to a model that has learnt nothing yet, or that only needs more epochs."""
        for job in self._stoppable(model):
            states.cancel(job.pk)  # Its step queues it again.
        require_idle(model)
        if self._differences(model, but="epochs") and read_manifest(model.folder):
            raise InputError(f"{model} was trained with other settings meanwhile. ", AGAIN)
        asked = self.unsaved()
        TrainedModel.objects.filter(pk=model.pk).update(
            settings=asked.settings, start=asked.start, summary=None, **self.splits
        )
        model.refresh_from_db()

    def work(self) -> Work:
        """Count targets times epochs. The model's own folder has the seconds, whoever trained it."""
        manifest = self.manifest if self.stored else None
        if self.model and not self.stored and not self.conflicts:
            manifest = read_manifest(self.model.folder)
        epochs = seconds = 0.0
        if manifest:
            batches = max(1, math.ceil(self.targets / self.settings.batch_size))
            epochs = len(manifest.history) + min(1, manifest.tally.batches / batches)
            seconds = sum(each.seconds for each in manifest.history) + manifest.tally.seconds
        likeness = self.settings.model_copy(update={"seed": 0, "epochs": 1, "max_length": 2})
        left = max(0, self.settings.epochs - epochs)
        return Work(likeness, epochs * self.targets, seconds, left * self.targets)


def training_steps(
    spec: Spec, keys: DatasetKeys, dataset: Dataset, ground: Ground
) -> dict[tuple[str, int | None], Training]:
    """Give a dataset's steps by key and seed, each after the one that it starts from."""
    models = dataset.trained_models.select_related("start")
    stored = {each.name: each for each in models if each not in ground.gone}
    targets = dataset.targets.filter(split=keys.train_split).count()
    steps: dict[tuple[str, int | None], Training] = {}
    resolved: dict[str | None, Settings] = {}
    for key in sorted(spec.models, key=lambda key: _depth(spec, key)):
        given, start = spec.models[key].settings, spec.models[key].start
        if given.get("weights"):
            given["weights"] = str(Path(given["weights"]).expanduser())
        with naming(f"models.{key}"):
            resolved[key] = settings_for(dataset, keys.train_split, given, resolved.get(start))
        for name, seed, *_ in spec.stored_models(key):
            parent = steps[start, seed] if start else None
            steps[key, seed] = step = Training(
                identity=digest(["model", dataset.pk, name]),
                title=f"Train {name} on {dataset}",
                place=f"models.{key}",
                key=key,
                dataset=dataset.name,
                seed=seed,
                needs=[parent] if parent else [],
                name=name,
                home=dataset,
                splits=keys.model_dump(include={"train_split", "val_split"}),
                targets=targets,
                ground=ground,
                settings=resolved[key].model_copy(update={"seed": seed}),
                parent=parent,
                model=stored.get(name),
            )
            step.compare()
    return steps


def _depth(spec: Spec, key: str) -> int:
    start = spec.models[key].start
    return 1 + _depth(spec, start) if start else 0
