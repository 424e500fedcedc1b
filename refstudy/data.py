"""The part of a project that lists, imports and reads data."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Strict

from refstudy.arguments import File, Ids, Placeholders, checked
from refstudy.errors import Error
from refstudy.frames import source_of
from refstudy.homes import settings_for
from refstudy.process import Process

Source = pd.DataFrame | File


class Data:
    """A home's datasets and systems. Each keyword is the flag of that name of the command of that name."""

    def __init__(
        self, home: str | os.PathLike[str] | None = None, *, environment: Mapping[str, str] | None = None
    ) -> None:
        self._process = Process(settings_for(home, environment or {}))
        self._process.call("home.create", {})

    @property
    def home(self) -> Path:
        """The home's folder."""
        return Path(self._process.settings["REFSTUDY_HOME"])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.home}>"

    def close(self) -> None:
        """End the project's process, which frees the memory that models took. A later call starts another."""
        self._process.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def datasets(self) -> pd.DataFrame:
        """List the datasets."""
        return self._frame("data.listing", {"sort": "datasets"})

    def systems(self) -> pd.DataFrame:
        """List the systems of every dataset."""
        return self._frame("data.listing", {"sort": "systems"})

    def models(self) -> pd.DataFrame:
        """List the speakers and listeners that were trained here."""
        return self._frame("data.listing", {"sort": "models"})

    def studies(self) -> pd.DataFrame:
        """List the studies, games and imported judgments."""
        return self._frame("data.listing", {"sort": "studies"})

    @checked
    def targets(self, dataset: str, split: str | None = None) -> pd.DataFrame:
        """Give a row for each target, with its box, its references and its picture's path. Ids are text."""
        return self._frame("data.targets", locals())

    @checked
    def outputs(self, dataset: str, system: str, split: str | None = None) -> pd.DataFrame:
        """Give a row for each of a system's expressions, a set in its order. `human` gives the references."""
        return self._frame("data.outputs", locals())

    @checked
    def import_dataset(
        self,
        name: str,
        source: Source,
        *,
        images: File | None = None,
        scheme: str | None = None,
        boxes: str | None = None,
        split: str | None = None,
        part: str | None = None,
        format: str | None = None,
        text_column: str | None = None,
        encoding: str | None = None,
        placeholders: Placeholders | None = None,
        replace: bool = False,
    ) -> None:
        """Import a dataset's file, folder or zip, or a frame of your own pictures, boxes and expressions."""
        if isinstance(source, pd.DataFrame):
            if images is None:
                raise Error("A data frame has no folder of its own, so say where its pictures are: `images`.")
            format = format or "table"
        self._process.call("data.import_dataset", locals() | {"source": source_of(source)})

    @checked
    def import_demo(self, name: str = "shapes") -> None:
        """Draw the demo's scenes, and store them as a dataset with three systems. Nothing is downloaded."""
        self._process.call("data.import_demo", locals())

    @checked
    def import_outputs(
        self,
        dataset: str,
        system: str,
        source: Source | Annotated[list[Source], Strict()],
        *,
        id_column: str | None = None,
        text_column: str | None = None,
        system_column: str | None = None,
        ids: Ids | None = None,
        confirm: bool = False,
        encoding: str | None = None,
        placeholders: Placeholders | None = None,
        replace: bool = False,
        decoder: str | None = None,
    ) -> None:
        """Import a system's expressions: a row for each, with its target's id. Several sources are joined."""
        given = dict(locals())
        sources = source if isinstance(source, list) else [source]
        if not sources or len(set(map(id, sources))) < len(sources):
            raise Error("`source` must have at least one file or data frame, and each only once.")
        self._process.call("data.import_outputs", given | {"source": list(map(source_of, sources))})

    @checked
    def import_scores(
        self,
        dataset: str,
        system: str,
        source: Source,
        *,
        name: str | None = None,
        score_column: str | None = None,
        boxes: str | None = None,
        empty: Literal["miss", "skip"] | None = None,
        id_column: str | None = None,
        text_column: str | None = None,
        ids: Ids | None = None,
        encoding: str | None = None,
        confirm: bool = False,
        replace: bool = False,
    ) -> None:
        """Import an outside score, or a predicted box, for each of a system's expressions."""
        self._process.call("data.import_scores", locals() | {"source": source_of(source)})

    def _frame(self, function: str, arguments: Mapping[str, object]) -> pd.DataFrame:
        frame: pd.DataFrame = self._process.call(function, arguments)
        return frame
