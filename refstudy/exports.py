"""Reading a study's export, which needs no home."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.formats.html import short_repr
from analysis.studies import build_report, read_folder
from analysis.studies.display import warnings_of
from analysis.studies.report import Report
from refstudy.arguments import File, checked
from refstudy.errors import Error

DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True, repr=False, eq=False)
class Export:
    """What `export` wrote of a study. Its dictionary.csv says what each column means."""

    design: dict[str, Any]
    judgments: pd.DataFrame
    """A row for each judgment that counts."""
    stimuli: pd.DataFrame
    """A row for each target and system."""
    _report: Report

    def report(self) -> Report:
        """Give the results, as they are worked out again from the folder's judgments."""
        return self._report

    def __repr__(self) -> str:
        about = f"{self.design['name']}, {len(self.judgments):,} judgments"
        return short_repr("Export", about, warnings_of(self._report))


@checked
def read_export(folder: File) -> Export:
    """Read the folder that `export` wrote of a study."""
    if not Path(folder, "study.json").is_file():
        raise Error(
            f"{folder} is not a study's export, since it has no study.json. Unpack a zip first. "
            "Of a game or of imported judgments, read the CSV files and report.json yourself."
        )
    try:
        record = read_folder(folder)
        return Export(record.design, record.judgments.copy(), record.stimuli.copy(), build_report(record))
    except OSError as error:
        raise Error(f"{error.filename} cannot be read: {error.strerror}.") from error
    except DAMAGE as error:
        cause = f"it lacks {error}." if isinstance(error, KeyError) else error
        raise Error(f"The export in {folder} cannot be read: {cause}") from error
