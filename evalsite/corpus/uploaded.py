"""Finding the dataset and its pictures among uploaded files, however they were zipped."""

from pathlib import Path

from evalsite.corpus.pictures import folders_under
from evalsite.errors import InputError

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif")


def dataset_in(root: Path, name: str, part: str) -> Path:
    """What `import_dataset` takes. Of several, the one called `part`, or else the one called `name`."""
    found = sorted({refs.parent for refs in root.rglob("refs(*).p") if refs.name.count("(") == 1})
    # Going on would store the objects alone, under a name that can never be given their expressions.
    if not found and (stray := next(root.rglob("*.p"), None)):
        raise InputError(f"{stray}: a file of expressions must have a name like refs(unc).p. Rename it.")
    documents = sorted(each for each in root.rglob("*") if each.suffix.lower() == ".json")
    found = found or [each for each in documents if each.name.startswith("instances")] or documents
    if not found:
        raise InputError("The upload has no instances.json, and no other COCO .json file.")
    if len(found) == 1 and not part:
        return found[0]
    paths = {each.relative_to(root).as_posix(): each for each in found}
    chosen = [each for path, each in paths.items() if (part or name) in (path, each.name, each.stem)]
    if len(chosen) != 1:
        cause = f"has no one dataset called {part}" if part else "holds several datasets"
        raise InputError(f"The upload {cause}. Put one of these in “Which dataset”: {', '.join(paths)}.")
    return chosen[0]


def picture_folders(root: Path) -> list[Path]:
    """The usual places, under any folders that only wrap them. Elsewhere, a name could mean two pictures."""
    holders = {each.parent for each in root.rglob("*") if each.suffix.lower() in PICTURE_SUFFIXES}
    wrappers = [root]
    while holders and (inner := _around_all(wrappers[-1], holders)):
        wrappers.append(inner)
    return list(dict.fromkeys(folder for wrapper in wrappers for folder in folders_under(wrapper)))


def _around_all(folder: Path, holders: set[Path]) -> Path | None:
    steps = {holder.relative_to(folder).parts[:1] for holder in holders}
    return folder.joinpath(*step) if len(steps) == 1 and (step := steps.pop()) else None
