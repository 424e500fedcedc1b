"""Storing a study or game file's keys as a draft, and saying what the draft needs."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from evalsite.corpus.models import Picture
from evalsite.crowd import lifecycle
from evalsite.crowd.review import note_on_mentions, warning_of
from evalsite.crowd.subjects import AnyKind
from evalsite.errors import InputError

DOWNLOAD = "If the pictures are COCO's, `refstudy fetch_pictures {}` downloads just those it needs."


class Drafted(NamedTuple):
    name: str
    needs: list[tuple[int, str, str]]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([f"Created the draft {self.name!r}. It needs:", *lines_of(self.needs, self.notes)])


def lines_of(needs: Iterable[tuple[int, str, str]], notes: Iterable[str]) -> list[str]:
    """Lay out what an outline needs, and its notes."""
    lines = [f"{n:>8,} {what}{f' ({detail})' if detail else ''}" for n, what, detail in needs if n]
    return [*lines, *(f"Note: {note}" for note in notes)]


def create_draft(kind: AnyKind, keys: Mapping[str, Any], file: Path | None) -> Drafted:
    """Check the keys and store them as a draft. `file` is where they were read, if they are all from one."""
    try:
        plan = lifecycle.save_draft(kind.design(keys))
    except InputError as error:
        raise InputError(" ".join([str(error), *_download(kind, keys, file)])) from error
    needs, notes, exhibits = kind.outline(plan)
    notes = [*notes, *warning_of(exhibits), *note_on_mentions(exhibits)]
    return Drafted(plan.design.name, needs, [*notes, *kind.advice(plan.design), *_download(kind, keys, file)])


def _download(kind: AnyKind, keys: Mapping[str, Any], file: Path | None) -> list[str]:
    """Suggest a download if the draw from the whole dataset has pictures that are not held."""
    with suppress(InputError):
        design = lifecycle.with_systems_named(kind.design(keys))
        absent = {*Picture.objects.filter(dataset__name=design.dataset, file="").values_list("pk", flat=True)}
        if absent and absent & kind.plan_with_every_picture(design).pictures:
            return [DOWNLOAD.format(file or f"{design.dataset} --split SPLIT")]
    return []
