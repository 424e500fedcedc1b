"""The base of the kinds of output that show a list of systems, each under a label."""

from typing import TYPE_CHECKING

from pydantic import Field

from evalsite.errors import InputError
from evalsite.experiments.outputs.base import Needs, Output

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec


class Labelled(Output):
    systems: list[str] = Field(min_length=1)
    """Keys of the file."""
    labels: dict[str, str] = {}
    """What to call some of them. The others go by their keys."""

    def needs(self) -> Needs:
        return Needs(systems=tuple(self.systems))

    def label(self, key: str) -> str:
        return self.labels.get(key) or key

    def labelled(self) -> dict[str, str]:
        """Give each system's label, by its key."""
        return {key: self.label(key) for key in self.systems}

    def check(self, spec: "Spec") -> None:
        if unknown := [key for key in self.labels if key not in self.systems]:
            raise InputError(f"There is a label for {unknown[0]!r}, which is not among its systems.")
        labels = list(map(self.label, self.systems))
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise InputError(f"Two of its systems are called {twice[0]!r}.")

    def require_varied(self, spec: "Spec", *, varied: bool) -> None:
        for key in self.needs().systems:
            if bool(spec.systems[key].vary) != varied:
                raise InputError(
                    f"It needs systems with{'' if varied else 'out'} `vary`, which {key} is not."
                )
