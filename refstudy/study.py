"""A study or a game of an open home."""

from typing import Any, Literal, cast

import pandas as pd

from analysis.studies.report import Report
from refstudy.arguments import File, Names, checked
from refstudy.process import Process


class Study:
    """A study, a game or imported judgments. It holds only the name, so each call sees them as they are."""

    def __init__(self, process: Process, name: str) -> None:
        self._process, self.name = process, name

    def __repr__(self) -> str:
        return f"<Study {self.name!r} at {self._process.settings['REFSTUDY_HOME']}>"

    @checked
    def open(self, *, reopen: bool = False, skip_review: bool = False) -> str:
        """Freeze the draft, or resume after a pause, and give the link, which works while `serve` runs."""
        return cast(str, self._call("open_to_all", locals()))

    def pause(self) -> None:
        """Let nobody new in. Those at work can finish."""
        self._call("pause", {})

    def close(self) -> None:
        """Stop collecting."""
        self._call("close", {})

    def status(self) -> dict[str, Any]:
        """Say how far it has got, with the keys of `study status --format json`."""
        return cast(dict[str, Any], self._call("status", {}))

    def workers(self) -> pd.DataFrame:
        """List a study's assignments with their completion codes, and each worker's quality."""
        return cast(pd.DataFrame, self._call("workers", {}))

    @checked
    def simulate(self, *, seed: int = 1, spammers: float = 0) -> None:
        """Fill an open study with simulated workers, with no server. It then turns people away, for good."""
        self._call("simulate", locals())

    @checked
    def report(
        self,
        *,
        slow_metrics: bool = False,
        hit: Literal["iou", "best-match"] | None = None,
        iou: float | None = None,
        quorum: int | None = None,
    ) -> Report:
        """Give the results so far. `slow_metrics` adds METEOR, and the others make a sensitivity check."""
        return cast(Report, self._call("report", locals()))

    @checked
    def export(self, out: File, *, by: Names | None = None, slow_metrics: bool = True) -> None:
        """Write the data, design, tables and figures to a folder. `by` names columns for breakdowns."""
        self._call("export", locals())

    def _call(self, function: str, arguments: dict[str, Any]) -> object:
        return self._process.call(f"studies.{function}", arguments | {"name": self.name})
