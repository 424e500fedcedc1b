"""What a speaker is asked, and what it must do. docs/contributor/speakers.md has a worked example."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from evalsite.corpus.models import Dataset
from evalsite.jobs.models import TrainedModel
from generators.examples import Example, Spoken
from generators.observer import Observer


class Parameter(NamedTuple):
    """An option of a speaker's own, which becomes a flag of `generate` and a field of its page."""

    label: str
    help: str
    choices: Callable[[], Sequence[str]] | None = None
    """Gives what the page offers. Without it, the page has a text box."""
    read: Callable[[str], str] | None = None
    """Turns a flag's value, such as a file's name, into text. A page takes that text in a large box."""
    required: bool = False
    """Whether a page insists on it, and so shows it first."""


class Request(NamedTuple):
    dataset: Dataset
    split: str
    n: int
    seed: int
    decoders: Sequence[str]
    """A SPEC for each system to be made. A speaker that does not decode makes one, whose SPEC is empty."""
    device: str
    options: Mapping[str, str | None]
    """The value of each of the speaker's parameters, or None if it was not given."""


class Speaker(ABC):
    """Describes targets. The web process loads this class, so import what is slow or optional in `speak`."""

    kind = "speaker"
    """What messages call it."""
    title = ""
    """What follows its name in the page's list."""
    parameters: Mapping[str, Parameter] = {}
    decodes = False
    """Whether it takes a decoder, or the sweep."""
    decoder_names: Sequence[str] = ()
    """The only decoders that it has, if it lacks some."""
    needs_pictures = False
    """If so, it is given only the targets that have one."""
    needs_torch = False
    """If so, it takes a device, and its queued jobs go to the workers of models."""
    model: TrainedModel | None = None
    """The trained model that it speaks with, whose training its jobs wait for."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def prefix(self) -> str:
        """The start of its name, such as `openai:`, if it belongs to a family."""
        return self.name[: self.name.find(":") + 1] if self.model is None else ""

    def origin(self, request: Request) -> dict[str, Any]:
        """Check the request quickly, and give what decides the text besides the decoder, n and the seed."""
        return {"speaker": self.name, **request.options}

    def looks_at(self, request: Request) -> list[tuple[Dataset, str]]:
        """List the splits whose pictures decide its texts, so that an experiment notices added ones."""
        return [(request.dataset, request.split)] * self.needs_pictures

    def forecast(self, examples: Sequence[Example], request: Request) -> str:
        """Say what speaking would cost, if anything. A page then asks before it starts."""
        return ""

    @abstractmethod
    def speak(self, examples: Sequence[Example], request: Request, observer: Observer) -> Spoken:
        """Give `request.n` expressions for each example. A job can be cancelled where it reports progress."""
