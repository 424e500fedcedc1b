"""What a listener must do. docs/contributor/listeners.md has a worked example."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evalsite.corpus.models import Dataset
from evalsite.jobs.models import TrainedModel
from generators.observer import Observer
from generators.queries import Choice, Query


class Identity(NamedTuple):
    """Tells a listener from every other, whatever it is called today."""

    source: str
    """What it is, for good: a trained model's key, or a served model's name."""
    version: Mapping[str, str]
    """All else that decides its choices, such as a checkpoint or a prompt. Results are kept by it."""
    relatives: Sequence[str] = ()
    """The sources and checkpoints that it was built from. What they reranked is no fair test of it."""

    @property
    def family(self) -> list[str]:
        return sorted({self.source, *self.relatives})


class Listener(ABC):
    """Picks the object that an expression means. The web process loads this class, so import torch late."""

    description = "a model listener"
    """What notes say that it is."""
    needs_torch = False
    needs_pictures = False
    """If so, it is never asked about a target that has no picture."""
    takes_endpoint = False
    model: TrainedModel | None = None
    """The trained model that it listens with."""

    def __init__(self, name: str, endpoint: str | None = None) -> None:
        self.name, self.endpoint = name, endpoint

    def identity(self) -> Identity:
        return Identity(self.name, {})

    def seen(self, dataset: Dataset) -> dict[str, str]:
        """Say, for each split of the dataset that it learnt from, how it did."""
        return {}

    def forecast(self, queries: Sequence[Query]) -> str:
        """Say what these queries would cost, or nothing if they are free."""
        return ""

    @abstractmethod
    def listen(self, queries: Sequence[Query], device: str, observer: Observer) -> Iterable[Choice]:
        """Give a choice for each query, in order. A job can be cancelled where it reports progress."""
