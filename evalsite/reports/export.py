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
    """Write the export, over an earlier one of the same study if there is one."""
    try:
        _refuse_other_files(study, folder)
        # Made elsewhere first, so that a failure does not leave new data beside old tables.
        with TemporaryDirectory() as draft:
            write_folder(*collect(study, meteor=meteor), Path(draft) / "export")
            shutil.copytree(Path(draft) / "export", folder, dirs_exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror or error}.") from error


def _refuse_other_files(study: Study, folder: Path) -> None:
    try:
        ours = json.loads((folder / "study.json").read_bytes())["digest"] == study.digest
    except (OSError, ValueError, LookupError, TypeError):
        ours = False
    taken = [name for name in ("study.json", "README.md", "judgments.csv") if (folder / name).exists()]
    if taken and not ours:
        raise InputError(f"{folder} has a {taken[0]} that is not this study's. Choose another folder.")
