"""The interface of a kind of table or figure."""

from typing import TYPE_CHECKING, Any, NamedTuple

from evalsite.experiments.parts import Key, Keys
from generators.observer import Observer

if TYPE_CHECKING:
    from analysis.figures import Chart
    from analysis.tables import Table
    from evalsite.experiments.spec import Spec


class Needs(NamedTuple):
    """Lists keys of the file. A model that a system uses, or that a model starts from, is implied."""

    systems: tuple[str, ...] = ()
    models: tuple[str, ...] = ()


class Made(NamedTuple):
    tables: "tuple[Table, ...]" = ()
    charts: "tuple[Chart, ...]" = ()
    summary: dict[str, Any] = {}
    """Its numbers, ready for `json.dumps`."""
    sentences: tuple[str, ...] = ()
    """Its method and its findings in words, for the write-up."""


class Output(Keys):
    """Is one entry of `[[tables]]` or `[[figures]]`. A kind adds its own keys as fields."""

    name: Key
    """Names its files. An output with several tables or figures starts all their names with it."""
    kind: str
    title: str = ""

    def needs(self) -> Needs:
        raise NotImplementedError

    def check(self, spec: "Spec") -> None:
        """Raise InputError, before any job is queued, if it could not be made. Its needs are known keys."""

    def make(self, spec: "Spec", observer: Observer) -> Made:
        """Make it from the stored models and systems, which are all there by now. It loads no torch."""
        raise NotImplementedError
