"""A study's export folder."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis.studies import write_folder
from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.studies.models import Study


def export_study(study: Study, folder: Path, *, meteor: bool = True) -> None:
    """Write the export, over an earlier one of the same study but over nothing else."""
    try:
        # Made elsewhere first, so that a failure does not leave new data beside old tables.
        with TemporaryDirectory() as draft:
            write_folder(*collect(study, meteor=meteor), Path(draft))
            names = sorted(path.relative_to(draft) for path in Path(draft).rglob("*") if path.is_file())
            taken = [name for name in names if (folder / name).exists()]
            if taken and not _holds_export_of(study, folder):
                raise InputError(
                    f"{folder} has a {taken[0]} that is not this study's. Choose another folder."
                )
            for name in names:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(draft / name, folder / name)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror or error}.") from error


def _holds_export_of(study: Study, folder: Path) -> bool:
    try:
        return bool(json.loads((folder / "study.json").read_bytes())["digest"] == study.digest)
    except (OSError, ValueError, LookupError, TypeError):
        return False
