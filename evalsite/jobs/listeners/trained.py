"""A trained model as a listener."""

from collections.abc import Iterator, Sequence

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs.listeners.base import Identity, Listener
from evalsite.jobs.models import TrainedModel
from evalsite.jobs.submit import training_in_the_way
from generators.observer import Observer
from generators.queries import Choice, Query

PICTURE = "object__picture__file_name"


class TrainedListener(Listener):
    needs_torch = True
    model: TrainedModel

    def __init__(self, model: TrainedModel) -> None:
        if not model.is_listener:
            raise InputError(f"{model} is a speaker, which describes objects and cannot find them.")
        if model.summary is None and (job := training_in_the_way(model, queue=True)):
            raise InputError(f"{model} is still in training (job {job.pk}). Ask again when that is done.")
        super().__init__(model.name)
        self.model, self.needs_pictures = model, model.needs_pictures
        self.description = f"a model listener trained on {model.dataset} {model.train_split}"

    def _lineage(self) -> Iterator[TrainedModel]:
        """Yield the model, and then each that it was built from."""
        model: TrainedModel | None = self.model
        while model:
            yield model
            model = model.start

    def identity(self) -> Identity:
        ids = [[each.key, (each.summary or {})["checkpoint"]] for each in self._lineage()]
        return Identity(self.model.key, {"checkpoint": ids[0][1]}, [each for own in ids for each in own])

    def seen(self, dataset: Dataset) -> dict[str, str]:
        """Go by the pictures, since RefCOCO's relatives split the same ones differently."""
        said: dict[str, str] = {}
        theirs = set(dataset.targets.values_list("split", PICTURE))
        for field, verb in (("train_split", "was trained"), ("val_split", "had its best epoch chosen")):
            for model in self._lineage():
                split = getattr(model, field)
                used = set(model.dataset.targets.filter(split=split).values_list(PICTURE, flat=True))
                for shared in {own for own, picture in theirs if picture in used}:
                    is_same = (model.dataset_id, split) == (dataset.pk, shared)
                    where = (
                        shared if is_same else f"{model.dataset} {split}, which shares pictures with {shared}"
                    )
                    said.setdefault(
                        shared, f"SEEN: the listener {verb} on {where}, so it may score too high there."
                    )
        return dict(sorted(said.items()))

    def listen(self, queries: Sequence[Query], device: str, observer: Observer) -> list[Choice]:
        from evalsite.jobs.tasks.trained_models import listen

        return listen(self.model, queries, device, observer)
