"""Reading the export of a study, a game or imported judgments, which needs no home."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from analysis import studies
from analysis.formats.html import short_repr
from analysis.games import folder as game_folder
from analysis.games import report as game_report
from analysis.games.systems import judged_rounds
from analysis.imported import folder as import_folder
from analysis.imported import report as import_report
from analysis.studies.display import warnings_of
from analysis.studies.report import Report
from refstudy.arguments import File, checked
from refstudy.errors import Error

DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True, repr=False, eq=False)
class Export:
    """What `export` wrote. Its dictionary.csv says what each column means."""

    design: dict[str, Any]
    """Of imported judgments, their scales and counts."""
    judgments: pd.DataFrame
    """A row for each judgment that counts. A game's are the rounds that its systems are compared on."""
    stimuli: pd.DataFrame
    """A row for each target and system. A game's are its players' and its systems' expressions."""
    _report: Report
    rounds: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Of a game, a row for each round, however it ended."""

    def report(self) -> Report:
        """Give the results, as they are worked out again from the folder's judgments."""
        return self._report

    def __repr__(self) -> str:
        about = f"{self.design['name']}, {len(self.judgments):,} judgments"
        return short_repr("Export", about, warnings_of(self._report))


def _study(folder: Path) -> Export:
    record = studies.read_folder(folder)
    return Export(record.design, record.judgments.copy(), record.stimuli.copy(), studies.build_report(record))


def _game(folder: Path) -> Export:
    record = game_folder.read_folder(folder)
    # A game's analysis knows a target by its object, and the export by its ref_id.
    judgments = judged_rounds(record).assign(ref_id=record.counted["ref_id"])
    report = game_report.build_report(record)
    return Export(record.design, judgments, record.expressions, report, record.rounds)


def _import(folder: Path) -> Export:
    record = import_folder.read_folder(folder)
    judgments = record.as_stored()
    stimuli = judgments.filter(["split", "item", "picture", "system", "opponent", "stimulus"])
    stimuli = stimuli.drop_duplicates(ignore_index=True)
    return Export(record.facts, judgments, stimuli, import_report.build_report(record))


READERS = {"study.json": _study, "game.json": _game, "import.json": _import}


@checked
def read_export(folder: File) -> Export:
    """Read the folder that `export` wrote of a study, a game or imported judgments."""
    try:
        for name, read in READERS.items():
            if Path(folder, name).is_file():
                return read(Path(folder))
    except OSError as error:
        raise Error(f"{error.filename} cannot be read: {error.strerror}.") from error
    except DAMAGE as error:
        cause = f"it lacks {error}." if isinstance(error, KeyError) else error
        raise Error(f"The export in {folder} cannot be read: {cause}") from error
    raise Error(f"{folder} is not an export, since it has none of {', '.join(READERS)}. Unpack a zip first.")
