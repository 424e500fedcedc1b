"""Refstudy from Python: import data, generate and score expressions, run a study and read its report.

    import refstudy

    project = refstudy.open()
    project.datasets()

Importing this loads nothing else. docs/researcher/python.md lists what it offers.
"""

import os
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from refstudy.errors import Error, RefstudyWarning
from refstudy.shadowing import load_analysis

# `open` is left out, so that `from refstudy import *` does not hide Python's own.
__all__ = [
    "Chart",
    "Error",
    "Export",
    "Project",
    "RefstudyWarning",
    "Report",
    "Study",
    "Table",
    "read_export",
]

_LOADED_FROM = {
    "__version__": "analysis",
    "Chart": "analysis.figures",
    "Export": "refstudy.exports",
    "Project": "refstudy.project",
    "Report": "analysis.studies.report",
    "Study": "refstudy.study",
    "Table": "analysis.tables",
    "read_export": "refstudy.exports",
}

if TYPE_CHECKING:
    from analysis import __version__ as __version__
    from analysis.figures import Chart
    from analysis.studies.report import Report
    from analysis.tables import Table
    from refstudy.exports import Export, read_export
    from refstudy.project import Project
    from refstudy.study import Study
else:

    def __getattr__(name):
        if name not in _LOADED_FROM:
            raise AttributeError(f"module 'refstudy' has no attribute {name!r}")
        load_analysis()
        return getattr(import_module(_LOADED_FROM[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__", "open"]


def open(
    home: str | os.PathLike[str] | None = None, *, environment: Mapping[str, str] | None = None
) -> "Project":
    """Open a home, making it or upgrading it as any command would.

    By default it is the commands' own: the folder that REFSTUDY_HOME names, or else ./refstudy-data.
    `environment` gives variables for this home alone, such as its DATABASE_URL.
    """
    load_analysis()
    from refstudy.project import Project

    return Project(home, environment=environment)
