"""Decoder SPECs, such as `beam:width=5,temperature=0.1`. No torch, so that the site can read them."""

import math
from dataclasses import dataclass, fields
from decimal import Decimal

from generators.errors import GeneratorError

# None stands for a default that depends on the size of the set.
_DEFAULTS: dict[str, dict[str, float | None]] = {
    "greedy": {},
    "beam": {"width": None, "temperature": 1},
    "diverse-beam": {"groups": None, "width": None, "strength": 0.6},
    "sample": {"temperature": 1},
    "top-k": {"k": 5},
    "nucleus": {"q": 0.9},
}
_RANGES: dict[str, tuple[float, float]] = {
    "groups": (1, 1000),
    "width": (1, 1000),
    "temperature": (0.001, 1000),
    "strength": (0, 1000),
    "k": (1, 10**9),
    "q": (0.000001, 1),
}
_WHOLE = ("groups", "width", "k")
_BEAM_WIDTH = 5


@dataclass(frozen=True)
class Decoder:
    """Made by `parse_decoder`. A parameter that the named decoder lacks has its neutral value."""

    name: str
    groups: int | None = None
    width: int | None = None
    temperature: float = 1
    strength: float = 0
    k: int = 1
    q: float = 1

    def __str__(self) -> str:
        given = [(f.name, getattr(self, f.name)) for f in fields(self) if f.name in _DEFAULTS[self.name]]
        settings = ",".join(f"{key}={_plain(value)}" for key, value in given if value is not None)
        return f"{self.name}:{settings}" if settings else self.name

    def beams(self, n: int) -> tuple[int, int]:
        """The number of groups and the width of each, when either beam search makes a set of `n`."""
        if self.name == "beam":
            return 1, self.width or max(_BEAM_WIDTH, n)
        groups = self.groups or n
        return groups, self.width or math.ceil(n / groups)

    def check(self, n: int) -> None:
        """Raise GeneratorError unless this decoder can give a set of `n`."""
        if n < 1:
            raise GeneratorError(f"A set needs at least 1 expression, not {n}.")
        if self.name == "greedy" and n > 1:
            raise GeneratorError(
                f"greedy gives one expression, not a set of {n}. Use a beam or a sampler.", field="n"
            )
        if self.name in ("beam", "diverse-beam") and (kept := math.prod(self.beams(n))) < n:
            raise GeneratorError(
                f"{self} keeps {kept} hypotheses, too few for a set of {n}. Raise the width or leave it out.",
                field="n",
            )


def parse_decoder(spec: str) -> Decoder:
    name, _, settings = (part.strip() for part in spec.partition(":"))
    if name not in _DEFAULTS:
        raise GeneratorError(f"There is no decoder {name!r}. Choose from {', '.join(_DEFAULTS)}.")
    given: dict[str, float] = {}
    for setting in settings.split(",") if settings else ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise GeneratorError(f"Decoder {spec!r}: write each parameter as name=value, not {key!r}.")
        if key not in _DEFAULTS[name]:
            known = ", ".join(_DEFAULTS[name]) or "none"
            raise GeneratorError(
                f"Decoder {spec!r}: {name} has no parameter {key!r}. It takes {known}.", field=key
            )
        if key in given:
            raise GeneratorError(f"Decoder {spec!r}: {key} is given twice.")
        given[key] = _number(spec, key, text)
    return Decoder(name, **(_DEFAULTS[name] | given))  # type: ignore[arg-type]


def _number(spec: str, key: str, text: str) -> float:
    low, high = _RANGES[key]
    try:
        value = int(text) if key in _WHOLE else float(text)
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        kind = "a whole number" if key in _WHOLE else "a number"
        raise GeneratorError(
            f"Decoder {spec!r}: {key} must be {kind} from {_plain(low)} to {_plain(high)}, not {text!r}.",
            field=key,
        )
    return abs(value)  # so that -0 and 0 have one SPEC


def _plain(number: float) -> str:
    return format(Decimal(str(number)).normalize(), "f")


TABLE_8: tuple[Decoder, ...] = tuple(
    parse_decoder(f"{setting}={value}")
    for setting, values in {
        "sample:temperature": (0.3, 0.5, 0.7, 0.9),
        "top-k:k": (2, 5, 10, 15),
        "nucleus:q": (0.3, 0.5, 0.7, 0.9),
        "diverse-beam:strength": (0.3, 0.6, 0.9, 1.4),
        "beam:temperature": (0.1, 1),
    }.items()
    for value in values
)
"""The settings that people judged in Panagiaris, Hart and Gkatzia's Table 8, as sets of five."""
