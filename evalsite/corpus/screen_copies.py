"""The stored copies of pictures that browsers get.

A copy is named after its original, so it is made once for all datasets, studies and games, and whoever
needs it finds it without a table.
"""

import hashlib
import math
from collections.abc import Collection, Generator, Iterable
from contextlib import closing, suppress
from itertools import islice
from typing import NamedTuple

from django.db.models import BigIntegerField, F, Min, Q, QuerySet
from django.db.models.functions import Cast

from evalsite.corpus.bulk import MOST_VALUES
from evalsite.corpus.copies import held_among, keep_as, read_stored
from evalsite.corpus.images.decode import UnusablePictureError
from evalsite.corpus.images.screen_size import SIDES, least_side, screen_sized
from evalsite.corpus.models import Object, Picture
from evalsite.corpus.pictures import copying, in_threads
from evalsite.corpus.records import Progress
from evalsite.errors import InputError

SUFFIX = ".screen.jpg"
SMALL_PIXELS = 700_000
"""A picture up to this size, such as COCO's, takes milliseconds to copy and is small enough as it is."""


class ScreenCopy(NamedTuple):
    """One picture's copy, which may not have been made yet."""

    original: str
    """Its name in storage."""
    file_name: str
    least_side: int
    is_large: bool

    @property
    def name(self) -> str:
        return f"{stem_of(self.original)}-{self.least_side}{SUFFIX}"


def stem_of(original: str) -> str:
    """Give how the names of all of a stored picture's copies begin."""
    digest = hashlib.sha256(original.encode()).hexdigest()
    return f"pictures/{digest[:2]}/{digest}"


def is_large(width: int, height: int) -> bool:
    return width * height > SMALL_PIXELS


def large_pictures() -> QuerySet[Picture]:
    pixels = Cast("width", BigIntegerField()) * F("height")
    return Picture.objects.exclude(file="").alias(pixels=pixels).filter(pixels__gt=SMALL_PIXELS)


def copies_of(pictures: Iterable[int]) -> dict[int, ScreenCopy]:
    """Returns the copies by their pictures' primary keys, in the order given."""
    copies, left = {}, iter(pictures)
    while keys := list(islice(left, MOST_VALUES - 1)):
        found = Picture.objects.in_bulk(keys)
        smallest = _smallest([key for key, each in found.items() if max(each.width, each.height) > SIDES[0]])
        for each in filter(None, map(found.get, keys)):
            side = least_side(max(each.width, each.height), smallest.get(each.pk, math.inf))
            copies[each.pk] = ScreenCopy(each.file, each.file_name, side, is_large(each.width, each.height))
    return copies


def _smallest(pictures: list[int]) -> dict[int, float]:
    """Returns the size of each picture's smallest target, or if it has none, of its smallest object.

    It is the same whichever target is asked about, so the size of a copy does not give that away.
    """
    area = F("width") * F("height")
    scenes = Object.objects.filter(picture__in=pictures).values_list("picture")
    rows = scenes.annotate(
        of_targets=Min(area, filter=Q(targets__isnull=False)), of_all=Min(area, filter=~Q(crowd=True))
    )
    areas = {key: of_targets or of_all for key, of_targets, of_all in rows}
    return {key: math.sqrt(abs(area)) for key, area in areas.items() if area}


def unmade(copies: Collection[ScreenCopy]) -> list[ScreenCopy]:
    """Returns those that the storage lacks, each once."""
    by_name = {copy.name: copy for copy in copies}
    held = held_among(by_name)
    return [copy for name, copy in by_name.items() if name not in held]


def make_all(copies: Collection[ScreenCopy], progress: Progress = lambda *_: None) -> None:
    """Makes those that the storage lacks, and raises at the first picture that cannot be shown."""
    with closing(make_each(copies, progress)) as faults:
        for _, fault in faults:
            raise fault


def make_each(copies: Collection[ScreenCopy], progress: Progress) -> Generator[tuple[ScreenCopy, InputError]]:
    """Makes those that the storage lacks, and yields each whose picture cannot be shown, with the reason."""
    lacking = unmade(copies)
    # Two at a time, as a PNG at the limit takes a gigabyte.
    with copying(), in_threads(_make, lacking, "Preparing pictures", 2) as faults:
        for done, (fault, copy) in enumerate(zip(faults, lacking, strict=True), 1):
            progress(done, len(lacking))
            if fault:
                yield copy, fault


def _make(copy: ScreenCopy) -> InputError | None:
    try:
        content = _content(copy)
    except InputError as fault:
        return fault
    keep_as(copy.name, content)
    return None


def read_or_make(copy: ScreenCopy) -> bytes:
    """Returns the copy's bytes. Only a process that can spare the memory for the original may call this."""
    with suppress(FileNotFoundError):
        return read_stored(copy.name)
    content = _content(copy)
    # On a full disk too, the picture is shown.
    with suppress(OSError):
        keep_as(copy.name, content)
    return content


def _content(copy: ScreenCopy) -> bytes:
    try:
        return screen_sized(read_stored(copy.original), copy.least_side)
    except (FileNotFoundError, PermissionError, UnusablePictureError) as error:
        raise InputError(f"The picture {copy.file_name} cannot be shown: {error}.") from error
