"""A trained model as a speaker."""

from collections.abc import Sequence
from typing import Any

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs.models import TrainedModel
from evalsite.jobs.speakers.base import Request, Speaker
from evalsite.jobs.submit import require_pictures
from generators.examples import Example, Spoken
from generators.observer import Observer
from generators.settings import Settings


class TrainedSpeaker(Speaker):
    kind = "model"
    decodes = needs_torch = True
    model: TrainedModel

    def __init__(self, model: TrainedModel) -> None:
        self.name, self.model = model.name, model

    def origin(self, request: Request) -> dict[str, Any]:
        """Name the model and its checkpoint, which is None while it is still in training."""
        if self.model.is_listener:
            raise InputError(
                f"{self.name} is a listener, which finds objects and cannot describe them. "
                "Generate with a speaker; a listener can rerank or score what that says."
            )
        require_pictures(Settings.model_validate(self.model.settings), request.dataset, request.split)
        checkpoint = self.model.summary["checkpoint"] if self.model.summary else None
        return {"model": self.name, "trained_on": self.model.dataset.name, "checkpoint": checkpoint}

    def looks_at(self, request: Request) -> list[tuple[Dataset, str]]:
        return [(request.dataset, request.split)] * self.model.needs_pictures

    def speak(self, examples: Sequence[Example], request: Request, observer: Observer) -> Spoken:
        from evalsite.jobs.tasks.trained_models import speak

        return speak(self.model, examples, request, observer)
