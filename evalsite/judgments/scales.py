"""Each measure's scale and direction."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from analysis.choices import PREFERENCE
from analysis.messages import Option
from evalsite.corpus.readers.headers import plain
from evalsite.errors import InputError
from evalsite.judgments.boxes import SCORES
from evalsite.judgments.records import Found, Options


def measures_of(path: Path, found: Found, options: Options) -> list[dict[str, Any]]:
    if found.answers[0].opponent:
        about = {"name": PREFERENCE.name, "kind": "choice", "scale": list(PREFERENCE.scale)}
        return [about | {"scale_assumed": False, "better": "high", "compared": True}]
    rated = [_name(name) for name in options.ratings]
    better = {**options.known_better, **_by_rating(options.better, rated, "better")}
    scales = {**options.known_scales, **_by_rating(options.scales, rated, "scales")}
    if wrong := set(better.values()) - {"high", "low", "neither"}:
        raise InputError(Option("better"), f" is high, low or neither, not {min(wrong)!r}.")
    measures = []
    for name in dict.fromkeys(name for answer in found.answers for name in answer.ratings):
        given = [(a.row, value) for a in found.answers if (value := a.ratings.get(name)) is not None]
        if not given:
            raise InputError(f"{path}: {name} is blank in every row that counts.", field="ratings")
        values, own = [value for _, value in given], _name(name)
        kind = "points" if all(value == int(value) for value in values) else "continuous"
        scale, assumed = (math.floor(min(values)), math.ceil(max(values))), False
        if own not in rated:
            scale = (0, 1) if name in SCORES else (0, max(1, scale[1]))
            kind = "share" if name == "accuracy" else "continuous"
        elif found.yes_no[name]:
            scale, kind = (0, 1), "share"
        else:
            assumed = own not in scales
            scale = scale if assumed else _scale(scales[own])
            kind = "share" if kind == "points" and scale == (0, 1) else kind
        if scale[0] == scale[1]:
            cause = f"{path}: {name} is always {scale[0]}."
            raise InputError(f"{cause} Give its scale, as in ", Option("scale"), " 1-5.", field="scales")
        for row, value in given:
            if not scale[0] <= value <= scale[1]:
                raise InputError(
                    f"{path}, row {row}: {name} is {value:g}, outside its scale of {scales[own]}.",
                    field="scales",
                )
        measures.append(
            {"name": name, "kind": kind, "scale": list(scale), "scale_assumed": assumed}
            | {"better": better.get(own, "high"), "compared": own in rated or name in SCORES}
        )
    return measures


def _name(column: str) -> str:
    return plain(column).removeprefix("answer_")


def _by_rating(settings: Sequence[str], rated: list[str], field: str) -> dict[str, str]:
    """`VALUE` is for every rating, and `RATING=VALUE` for one."""
    chosen: dict[str, str] = {}
    given: dict[str, str] = {}
    for setting in sorted(settings, key=lambda setting: "=" in setting):
        name, _, value = setting.rpartition("=")
        if name and _name(name) not in rated:
            raise InputError(f"{setting}: {name} is not one of the ratings.", field=field)
        if (earlier := given.setdefault(_name(name), setting)) != setting:
            raise InputError(
                f"Both {earlier} and {setting} are given for {name or 'every rating'}. Keep one.", field=field
            )
        chosen |= dict.fromkeys([_name(name)] if name else rated, value.strip())
    return chosen


def _scale(text: str) -> tuple[int, int]:
    ends = re.fullmatch(r"(-?[0-9]{1,4}) *- *(-?[0-9]{1,4})", text)
    if not ends or int(ends[1]) >= int(ends[2]):
        raise InputError(f"A scale is its lowest and highest point, as in 1-7, not {text!r}.", field="scales")
    return int(ends[1]), int(ends[2])
