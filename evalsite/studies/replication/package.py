"""The shape of an export's replication.json, and reading one that nobody has vouched for."""

import math
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, ValidationError

from evalsite.corpus import limits
from evalsite.corpus.images.screen_size import SIDES
from evalsite.corpus.models import HUMAN
from evalsite.corpus.names import check_name, check_system_name
from evalsite.corpus.outputs import check_decoder
from evalsite.corpus.readers.coco import Side, checked_box, checked_mask
from evalsite.corpus.readers.files import load_json
from evalsite.corpus.readers.rows import Kept
from evalsite.corpus.records import (
    Box,
    DatasetRecords,
    ObjectRecord,
    PictureRecord,
    ReferenceRecord,
    TargetRecord,
    by_column,
)
from evalsite.crowd.design_file import explain
from evalsite.errors import InputError
from evalsite.studies.study_file import parse_design
from evalsite.studies.tasks.base import Task

FILE = "replication.json"
FORMAT = 1
MOST_JUDGMENTS = 5_000_000
"""A small file could otherwise ask for more slots than a disk holds."""


def _plain(value: Any) -> Any:
    """Refuse text and nested data that a database cannot store."""
    if isinstance(value, str):
        if b"\0" in value.encode():
            raise ValueError("text cannot hold a NUL character")
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number must be finite")
    elif isinstance(value, dict | list):
        for each in [*value, *(value.values() if isinstance(value, dict) else ())]:
            _plain(each)
    return value


Words = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS), AfterValidator(_plain)]
Id = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_plain)]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Keys = Annotated[dict[str, Any], AfterValidator(_plain)]
Level = Annotated[float, Field(ge=0, le=1)]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class Thing(_Part):
    id: Id
    category: Words
    box: Annotated[list[float], AfterValidator(checked_box)]
    crowd: bool
    mask: Annotated[Any, PlainValidator(checked_mask)]


class Scene(_Part):
    id: Id
    file_name: Words
    width: Side
    height: Side
    sha256: Digest
    least_side: Annotated[int, Field(ge=1, le=SIDES[-1])]
    """How far the copy that workers get may be reduced, which also depends on targets outside the study."""
    objects: list[Thing]

    @property
    def record(self) -> PictureRecord:
        return PictureRecord(self.id, self.file_name, self.width, self.height)


class Said(_Part):
    id: Words
    text: Words
    raw: Words


class Shown(_Part):
    texts: list[Words]
    systems: Annotated[list[Words], Field(min_length=1)]
    scores: dict[Id, float]


class Meant(_Part):
    ref_id: Id
    object: Id
    split: Words
    references: list[Said]
    columns: Kept = {}


class Judged(Meant):
    part: Annotated[int, Field(ge=1)]
    rated: bool
    repeated: bool
    stimuli: Annotated[list[Shown], Field(min_length=1)]


class Gold(Meant):
    role: Literal["practice", "check"]
    texts: list[Words]
    truth: list[bool]
    rated: bool


class Thresholds(_Part):
    difference: list[Level]
    futility: list[Level]


class Package(_Part):
    """A study's first wave as it was frozen, without its pictures."""

    digest: Digest
    simulated: bool
    design: Keys
    scheme: Annotated[Words, Field(max_length=100)]
    notes: list[Words]
    origins: dict[Words, Keys]
    boundaries: Thresholds | None
    erased: Annotated[int, Field(ge=0)]
    """The stimuli that are left out, because a game's player had a text erased."""
    later_waves: Annotated[int, Field(ge=0)]
    pictures: list[Scene]
    targets: Annotated[list[Judged], Field(min_length=1)]
    known: list[Gold]
    neighbours: list[Meant]
    """The pictures' other targets. No worker meets them, but simulated ones learn their words from them."""

    @property
    def meant(self) -> list[Meant]:
        return [*self.targets, *self.known, *self.neighbours]

    @property
    def picture_of(self) -> dict[str, str]:
        """Each object's picture, by their ids."""
        return {thing.id: scene.id for scene in self.pictures for thing in scene.objects}

    def records(self) -> DatasetRecords:
        """Give the part of the dataset that the study shows."""
        objects = [
            ObjectRecord(each.id, scene.id, each.category, cast(Box, tuple(each.box)), each.crowd, each.mask)
            for scene in self.pictures
            for each in scene.objects
        ]
        targets = [
            TargetRecord(
                t.ref_id, t.object, t.split, [ReferenceRecord(r.id, r.text, r.raw) for r in t.references]
            )
            for t in self.meant
        ]
        columns = by_column((each.ref_id, each.columns) for each in self.meant)
        pictures = [scene.record for scene in self.pictures]
        return DatasetRecords(pictures, objects, targets, self.scheme, columns)


def export_in(given: Path) -> Path:
    """Find the folder of a study's export: this one, or the only one within it."""
    if not os.path.isdir(given):  # noqa: PTH112
        raise InputError(f"{given}: this is neither an export's folder nor its zip.")
    for depth in range(3):
        found = [each for name in (FILE, "study.json") for each in given.glob("*/" * depth + name)]
        if len(folders := sorted({each.parent for each in found})) == 1:
            return folders[0]
        if folders:
            raise InputError(f"{given} holds {len(folders)} exports. Give one of them.")
    raise InputError(f"{given} is not the export of a study, since it has no study.json.")


def read_package(given: Path) -> Package:
    path = export_in(given) / FILE
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(
            f"{path.parent} has no {FILE}, which exports from Refstudy 0.2.0 and earlier lack. "
            "Ask its authors to upgrade, and to export the study again."
        )
    document = load_json(path)
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise InputError(f"{path}: Refstudy did not write this, since it has no format number.")
    if document["format"] > FORMAT:
        raise InputError(f"{path} was written by a later Refstudy. Upgrade to read it.")
    try:
        package = Package.model_validate(document)
        _require_consistent(package, parse_design(package.design))
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error.errors()[0], [])}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return package


def _require_consistent(package: Package, design: Task) -> None:
    check_name("dataset", design.dataset)
    for system in set(design.systems) - {HUMAN}:
        check_system_name(system)
    for origin in package.origins.values():
        if "decoder" in origin:
            check_decoder(str(origin["decoder"]))
    rule = package.boundaries
    if ({len(rule.difference), len(rule.futility)} if rule else {1}) != {design.looks}:
        raise InputError(f"boundaries must have thresholds for each of the {design.looks} looks.")
    _require_places(package)
    for target in package.targets:
        _require_judged(target, design, is_whole=not package.erased)
    for gold in package.known:
        _require_texts(gold, gold.texts, design.texts_in_all)
        if len(gold.truth) != len(gold.texts):
            raise InputError(f"The target {gold.ref_id!r} must have a truth for each of its texts.")
    stimuli = sum(math.comb(len(each.stimuli), design.sides) for each in package.targets)
    if stimuli * design.judgments > MOST_JUDGMENTS:
        raise InputError(f"It asks for over {MOST_JUDGMENTS:,} judgments, which is the limit.")


def _require_places(package: Package) -> None:
    """Check that each id names one thing, and that no worker could meet a picture twice."""
    meant, picture_of = package.meant, package.picture_of
    _require_once("picture", (scene.id for scene in package.pictures))
    _require_once("object", (thing.id for scene in package.pictures for thing in scene.objects))
    _require_once("target", (each.ref_id for each in meant))
    if lost := next((each for each in meant if each.object not in picture_of), None):
        raise InputError(f"The object of the target {lost.ref_id!r} is in none of the pictures.")
    judged = {picture_of[each.object] for each in package.targets}
    _require_once("picture of a check", [*judged, *(picture_of[each.object] for each in package.known)])


def _require_once(what: str, ids: Iterable[str]) -> None:
    for key, count in Counter(ids).most_common(1):
        if count > 1:
            raise InputError(f"The {what} {key!r} is there {count} times.")


def _require_judged(target: Judged, design: Task, *, is_whole: bool) -> None:
    it = f"The target {target.ref_id!r}"
    if target.split not in design.splits or target.part > design.looks:
        raise InputError(f"{it} is in a split or a part that the design does not have.")
    systems = Counter(system for each in target.stimuli for system in each.systems)
    if systems - Counter(design.systems) or (is_whole and len(systems) < len(design.systems)):
        raise InputError(f"{it} must have one stimulus for each of the design's systems.")
    if len({tuple(each.texts) for each in target.stimuli}) < len(target.stimuli):
        raise InputError(f"{it} has the same stimulus twice.")
    for stimulus in target.stimuli:
        _require_texts(target, stimulus.texts, design.texts_shown)


def _require_texts(target: Meant, texts: list[str], shown: int) -> None:
    if len(texts) != shown:
        raise InputError(
            f"The target {target.ref_id!r} has a stimulus of {len(texts)} texts, "
            f"and the design shows {shown}."
        )
