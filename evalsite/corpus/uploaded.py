"""Finding the dataset and its pictures among uploaded or zipped files, however they were zipped."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from analysis.messages import Message, message_of
from evalsite.corpus.options import PART
from evalsite.corpus.pictures import PICTURE_SUFFIXES, folders_under
from evalsite.corpus.readers import mdetr
from evalsite.corpus.readers.berkeley import is_berkeley
from evalsite.corpus.readers.grefcoco import is_grefcoco
from evalsite.corpus.readers.parquet import SPLIT as SPLIT_FOLDER
from evalsite.corpus.readers.registry import format_of
from evalsite.corpus.readers.signatures import refuse_other_tools, tool_of
from evalsite.errors import InputError

MOST_SUBFOLDERS = 200
"""Each is searched for every picture."""


class Found(NamedTuple):
    path: Path
    part: str | None = None
    """What its reader is to choose there."""


def dataset_in(root: Path, name: str, part: str | None) -> Found:
    """What a reader takes. Of several, the one called `part`, or else the one called `name`."""
    files = [each for each in root.rglob("*") if each.suffix.lower() not in PICTURE_SUFFIXES]
    files = sorted(each for each in files if each.is_file() and not each.name.startswith((".", "~$")))
    found = _in_folders(files) or _in_files(files)
    if not found:
        refuse_other_tools(files)
        raise InputError(
            f"{root} holds no dataset: no instances.json or other .json file, no .parquet file and no table."
        )
    labels = {_label(root, each): each for each in found}
    chosen = [each for label, each in labels.items() if label == (part or name)] or [
        each for each in found if (part or name) in (each.part, each.path.name, each.path.stem)
    ]
    if len(chosen) == 1:
        return chosen[0]
    if len(found) == 1 and not part:
        return found[0]
    # One MDETR file may hold several datasets, and only its reader knows their names.
    if len(found) == 1 and found[0].path.is_file() and format_of(found[0].path) == "mdetr":
        return Found(found[0].path, part)
    cause = f"has no one dataset called {part}" if part else "holds several datasets"
    raise InputError(f"{root} {cause}. Choose ", PART, f" from: {', '.join(labels)}.")


def _in_folders(files: list[Path]) -> list[Found]:
    """The datasets that are made of several files."""
    folders = {each.parent for each in files if _marks_a_folder(each)}
    # Going on would store the objects alone, under a name that can never be given their expressions.
    if not folders and (stray := next((each for each in files if each.suffix == ".p"), None)):
        raise InputError(f"{stray}: a file of expressions must have a name like refs(unc).p. Rename it.")
    for shard in (each for each in files if each.suffix == ".parquet"):
        folders.add(shard.parents[1] if SPLIT_FOLDER.fullmatch(shard.parent.name) else shard.parent)
    found = [Found(folder) for folder in sorted(folders)]
    for folder in sorted({each.parent for each in files if each.match(mdetr.FILES)} - folders):
        found += [Found(folder, dataset) for dataset in mdetr.datasets_in(folder)]
    return found


def _marks_a_folder(file: Path) -> bool:
    return bool(re.fullmatch(r"refs\([^(]*\)\.p", file.name)) or is_grefcoco(file) or is_berkeley(file)


def _in_files(files: list[Path]) -> list[Found]:
    usable = [each for each in files if each.suffix.lower() == ".json" or format_of(each)]
    usable = [each for each in usable if not tool_of(each)]
    instances = [
        each for each in usable if each.name.startswith("instances") and each.suffix.lower() == ".json"
    ]
    return [Found(each) for each in instances or usable]


def _label(root: Path, found: Found) -> str:
    return (found.path / (found.part or "")).relative_to(root).as_posix()


def picture_folders(root: Path) -> list[Path]:
    """List the usual places, under any folders that only wrap them, and then the other folders of pictures.

    One of those others is left out if a name in it could mean two pictures.
    """
    pictures = [each for each in root.rglob("*") if each.suffix.lower() in PICTURE_SUFFIXES]
    holders, names = {each.parent for each in pictures}, Counter(each.name for each in pictures)
    others = sorted(holders - {each.parent for each in pictures if names[each.name] > 1})
    wrappers = [root]
    while holders and (inner := _around_all(wrappers[-1], holders)):
        wrappers.append(inner)
    usual = [folder for wrapper in wrappers for folder in folders_under(wrapper)]
    return list(dict.fromkeys(usual + others[:MOST_SUBFOLDERS]))


def _around_all(folder: Path, holders: set[Path]) -> Path | None:
    steps = {holder.relative_to(folder).parts[:1] for holder in holders}
    return folder.joinpath(*step) if len(steps) == 1 and (step := steps.pop()) else None


def without_folders(text: str | Exception, roots: Sequence[Path]) -> Message:
    """Name uploaded files as the user knows them, without the server's folders that hold them."""

    def shortened(plain: str) -> str:
        for root in roots:
            plain = plain.replace(f"{root}{os.sep}", "").replace(str(root), "The upload")
        return plain

    return message_of(text).changed(shortened)
