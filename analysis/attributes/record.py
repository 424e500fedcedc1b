"""What the analysis takes in, and the same as one row for each tagged expression."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import pandas as pd

from analysis.attributes.tagger import ATTRIBUTES, Tagger

Said = Mapping[str, Sequence[str]]
"""Expressions by target id."""


class Target(NamedTuple):
    id: str
    picture: str
    box: tuple[float, float, float, float]
    picture_size: tuple[float, float]
    category: str | None = None
    others: Sequence[str] = ()
    """The category of every other object in the picture."""


def tagged(
    targets: Sequence[Target], speakers: Mapping[str, Said], tagger: Tagger, progress: Callable[[int], object]
) -> pd.DataFrame:
    """Tag each expression into a row. An attribute's column says if it was said; the words are in `tags`."""
    tag = cache(tagger.tag)
    facts = [_facts(target, tagger) for target in targets]
    rows = []
    for system, said in speakers.items():
        for target, known in zip(targets, facts, strict=True):
            for text in said[target.id]:
                rows.append((system, target.id, target.picture, text, tag(text, target.category), *known))
            progress(len(said[target.id]))
    columns = ["system", "ref_id", "image_id", "text", "tags"]
    columns += ["category", "x", "y", "area", "same_type", "is_person", "near_person"]
    frame = pd.DataFrame(rows, columns=columns)
    return frame.assign(
        **{name: [bool(getattr(tags, name)) for tags in frame["tags"]] for name in ATTRIBUTES},
        by_person=[any(map(tagger.is_person, tags.landmark)) for tags in frame["tags"]],
        picture=pd.factorize(frame["image_id"])[0],
    )


def _facts(target: Target, tagger: Tagger) -> tuple[str | None, float, float, float, float, bool, bool]:
    (x, y, wide, tall), (width, height) = target.box, target.picture_size
    geometry = (x + wide / 2) / width, (y + tall / 2) / height, wide * tall / (width * height)
    across, down, area = (min(max(value, 0.0), 1.0) for value in geometry)
    if not target.category:
        return None, across, down, area, math.nan, False, False
    kind, same_type = target.category, 1 + target.others.count(target.category)
    near_person = any(tagger.is_person(other.lower()) for other in target.others)
    return kind, across, down, area, same_type, tagger.is_person(kind.lower()), near_person
