"""Keeping an experiment's results as one archive, of which a page reads only the part that it shows."""

import pickle
from collections.abc import Collection, Mapping
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile, ZipFile

from evalsite.reports.erasures import clear_outdated_caches
from evalsite.storage.caches import EXPERIMENTS, UNREADABLE, Verbatim

if TYPE_CHECKING:
    from analysis.experiments.report import ExperimentReport

REPORT = ".report"


def packed(report: "ExperimentReport", files: Mapping[str, bytes]) -> Verbatim:
    """Pack a report with its files, which are given by their paths within the experiment's folder."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, each in {**files, REPORT: pickle.dumps(report, pickle.HIGHEST_PROTOCOL)}.items():
            archive.writestr(name, each)
    return Verbatim(content.getvalue())


class Kept(NamedTuple):
    """Reads the results of one key. Each method gives None if they are gone or damaged."""

    key: str

    def files(self, names: Collection[str] | None = None) -> dict[str, bytes] | None:
        """Give those of the named files that it has, or all of the folder's."""
        clear_outdated_caches()
        if EXPERIMENTS.renew(self.key):
            with suppress(OSError, BadZipFile), ZipFile(EXPERIMENTS.folder / self.key) as archive:
                held = archive.namelist()
                wanted = set(held) - {REPORT} if names is None else names
                return {name: archive.read(name) for name in held if name in wanted}
        return None

    def report(self) -> "ExperimentReport | None":
        report: ExperimentReport | None = None
        if found := self.files([REPORT]):
            with suppress(*UNREADABLE):
                report = pickle.loads(found[REPORT])
        return report
