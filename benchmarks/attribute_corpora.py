"""GRE3D3 (Viethen and Dale) and TUNA's furniture (Gatt, van der Sluis, van Deemter), from REFSTUDY_TEST_DATA.

Both use the tagger's attribute names. TUNA adds `orientation`, and `other` for what fits no attribute.
"""

import csv
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.real_data import real_data

Thing = Mapping[str, str]
_GRE3D3 = {"tg_type": "type", "tg_col": "colour", "tg_size": "size", "tg_loc": "location", "rel": "landmark"}
_GRID = {"x-dimension": "x", "y-dimension": "y"}


@dataclass(frozen=True)
class Trial:
    id: str
    picture: str
    """Trials that show the same things share this."""
    speaker: str
    target: Thing
    distractors: tuple[Thing, ...]
    text: str
    attributes: frozenset[str]
    """What the corpus's annotators found said of the target."""
    condition: str
    """GRE3D3's scene schema, or TUNA's +LOC or -LOC (speakers were asked not to use location)."""

    @property
    def scene(self) -> tuple[Thing, ...]:
        return self.target, *self.distractors

    @property
    def properties(self) -> frozenset[tuple[str, str]]:
        """Each annotated attribute with the target's true value."""
        return frozenset((name, self.target.get(name, "other")) for name in self.attributes)


def _folder() -> Path:
    return real_data("judgments/attribute-corpora")


def gre3d3() -> list[Trial]:
    """Things have type, colour, size and location (left or right). The target also has `landmark`, the type
    of the thing that it is on or in front of, and `relation`."""
    rows = defaultdict(list)
    with (_folder() / "gre3d3_scenes.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter=";"):
            rows[row["map"]].append(row)
    scenes = {number: _gre3d3_scene(things) for number, things in rows.items()}
    return [
        Trial(
            trial.attrib["id"],
            trial.attrib["s"],
            trial.attrib["p"],
            *scenes[trial.attrib["s"]],
            _text(trial, "STRING-DESCRIPTION/ORIGINAL"),
            frozenset(_GRE3D3[p] for p in _text(trial, "PATTERN/ORIG_PATTERN").split() if p in _GRE3D3),
            trial.attrib["schema"],
        )
        for trial in ElementTree.parse(_folder() / "gre3d3_descriptions.xml").iter("TRIAL")
    ]


def _gre3d3_scene(rows: list[dict[str, str]]) -> tuple[Thing, tuple[Thing, ...]]:
    """The table marks no target. In every scene just one thing is on top of or in front of another."""
    things = {
        row["id"]: {
            "type": row["type"],
            "colour": row["col"],
            "size": row["size"],
            "location": row["loc"].removesuffix("-hand"),
        }
        for row in rows
    }
    [(row, relation)] = [(row, name) for row in rows for name in ("on-top-of", "in-front-of") if row[name]]
    # Scene 13's own row says "in front of", but its landmark's row and its speakers say that it is on top.
    on_top = relation == "on-top-of" or any(other["under"] == row["id"] for other in rows)
    related = {
        "landmark": things[row[relation]]["type"],
        "relation": "on top of" if on_top else "in front of",
    }
    return things.pop(row["id"]) | related, tuple(things.values())


def tuna() -> list[Trial]:
    """Things have type, colour, size, orientation, x (column 1-5), y (row 1-3) and location ("x,y").

    Every trial has its own layout, so `picture` is the set of things shown.
    """
    with zipfile.ZipFile(_folder() / "tuna_furniture_singular.zip") as archive:
        return [_tuna_trial(ElementTree.fromstring(archive.read(n))) for n in sorted(archive.namelist())]


def _tuna_trial(trial: ElementTree.Element) -> Trial:
    things, pictures = defaultdict(list), []
    for entity in trial.iterfind("DOMAIN/ENTITY"):
        thing = {_GRID.get(a.attrib["NAME"], a.attrib["NAME"]): a.attrib["VALUE"] for a in entity}
        things[entity.attrib["TYPE"]].append(thing | {"location": f"{thing['x']},{thing['y']}"})
        pictures.append((entity.attrib["TYPE"], entity.attrib["IMAGE"].removesuffix(".gif")))
    said = (each.attrib["NAME"] for each in trial.iterfind("ATTRIBUTE-SET/ATTRIBUTE"))
    [target] = things["target"]
    return Trial(
        trial.attrib["ID"],
        " ".join(name for _, name in sorted(pictures, reverse=True)),
        trial.attrib["ID"].partition("t")[0],
        target,
        tuple(things["distractor"]),
        _text(trial, "STRING-DESCRIPTION"),
        frozenset("location" if name in _GRID else name for name in said),
        trial.attrib["CONDITION"],
    )


def _text(element: ElementTree.Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())
