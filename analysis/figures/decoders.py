"""Sort systems into lines: one model and one decoder family, along the parameter that varies."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

FAMILIES = {
    "sample": "Random sampling",
    "top-k": "Top-k sampling",
    "nucleus": "Nucleus sampling",
    "beam": "Beam search",
    "diverse-beam": "Diverse beam search",
    "greedy": "Greedy",
}
SYMBOLS = {"temperature": "T", "strength": "\N{GREEK SMALL LETTER LAMDA}"}
SETTING = r"\w+=[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
SPEC = re.compile(rf"(?P<family>{'|'.join(FAMILIES)})(?::(?P<settings>{SETTING}(?:,{SETTING})*))?")
NAME_AND_SPEC = re.compile(rf"(?:(?P<rest>.*?)[\s_/:+-]+)??(?P<spec>{SPEC.pattern})", re.DOTALL)


@dataclass(frozen=True)
class Line:
    label: str
    """For the legend. Empty for a system that stands alone."""
    family: str
    model: str
    points: dict[str, str]
    """Each system's label, in the order to join them."""


@dataclass(frozen=True)
class _Point:
    system: str
    model: str
    settings: dict[str, float]


def lines_of(systems: Iterable[tuple[str, str]]) -> list[Line]:
    """Sort systems into lines. Each is a pair of a name and a decoder SPEC, which may be empty."""
    families: dict[str, list[_Point]] = defaultdict(list)
    alone = []
    for system, decoder in systems:
        named = NAME_AND_SPEC.fullmatch(system)
        if spec := SPEC.fullmatch(decoder or (named["spec"] if named else "")):
            pairs = [setting.split("=") for setting in (spec["settings"] or "").split(",") if setting]
            model = (named["rest"] or "") if named else _without_decoder(system, spec["family"], pairs)
            families[spec["family"]].append(_Point(system, model, {key: float(text) for key, text in pairs}))
        else:
            alone.append(Line("", "", "", {system: system}))
    lines = []
    for family in FAMILIES:
        points = families[family]
        # Names that end in a SPEC spell their model out. Others may differ for any reason.
        spelled = all(NAME_AND_SPEC.fullmatch(point.system) for point in points)
        models: dict[str, list[_Point]] = defaultdict(list)
        for point in points:
            models[point.model if spelled or _repeats(points) else ""].append(point)
        for model, members in models.items():
            if _repeats(members):
                alone += [Line("", "", "", {point.system: point.system}) for point in members]
            else:
                lines += _sweeps(family, model, members)
    return lines + alone


def _without_decoder(system: str, family: str, pairs: list[list[str]]) -> str:
    """Take the model out of a name, such as `xe` from `xe-sample-t0.7`."""
    words = [family, *(rf"(?:(?:{key}|{key[0]})[=_-]?)?{re.escape(text)}" for key, text in pairs)]
    rest = re.sub(rf"(?<![a-z\d])(?:{'|'.join(words)})(?![a-z\d])", "", system, flags=re.IGNORECASE)
    return rest.strip(" _/:+-,")


def _repeats(points: list[_Point]) -> bool:
    return len({frozenset(point.settings.items()) for point in points}) < len(points)


def _sweeps(family: str, model: str, points: list[_Point]) -> list[Line]:
    """Give lines along the parameter with the most values, one for each setting of any others that vary."""
    keys = dict.fromkeys(key for point in points for key in point.settings)
    counts = {key: len({point.settings.get(key) for point in points}) for key in keys}
    along = max(reversed(counts), key=counts.__getitem__, default="")
    others = [key for key in keys if key != along and counts[key] > 1]
    sweeps: dict[str, dict[str, str]] = defaultdict(dict)
    for point in sorted(points, key=lambda point: point.settings.get(along, float("inf"))):
        fixed = ", ".join(_setting(point, key) for key in others if key in point.settings)
        sweeps[fixed][point.system] = _setting(point, along) if along in point.settings else point.system
    # On its own, `small-beam` is a system's name, and `small` may well be another's.
    alone = len(points) == 1 and not points[0].system.startswith(f"{model} {family}")
    name = f"{points[0].system if alone else model}: {FAMILIES[family]}" if model else FAMILIES[family]
    return [
        Line(f"{name} ({fixed})" if fixed else name, family, model, sweep) for fixed, sweep in sweeps.items()
    ]


def _setting(point: _Point, key: str) -> str:
    return f"{SYMBOLS.get(key, key)}={point.settings[key]:g}"
