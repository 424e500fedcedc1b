"""A figure of targets in their pictures, each with what some systems said of it."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from analysis.scores.registry import METRICS, metric_named
from evalsite.corpus.lookup import find_dataset, require
from evalsite.corpus.models import HUMAN
from evalsite.errors import InputError
from evalsite.experiments.outputs.base import Made, Needs, Output
from evalsite.experiments.parts import DatasetKeys
from evalsite.reports.examples.choice import MOST_TARGETS, Choice
from evalsite.reports.examples.selection import splits_for
from generators.observer import Observer

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec


class Examples(Output):
    """Shows the first seed's texts. Without `gap` or `targets`, the targets are drawn at random."""

    systems: list[str] = Field(min_length=1)
    """Keys of the file, or `human` for the references."""
    values: list[float] = []
    """Those of a varied system's values to show. By default they are its first, middle and last."""
    dataset: str | None = None
    """By default each dataset has a figure."""
    split: str | None = None
    """By default the targets come from all of the dataset's `splits`."""
    gap: str | None = None
    """A metric. The targets are those on which the first system leads the second by most in it."""
    targets: list[str | int] = Field([], max_length=MOST_TARGETS)
    count: int = Field(Choice.count, ge=1, le=MOST_TARGETS)
    seed: int = Field(Choice.seed, ge=0)
    width: Literal["column", "page"] = "page"

    def needs(self) -> Needs:
        return Needs(systems=tuple(key for key in self.systems if key != HUMAN))

    def check(self, spec: "Spec") -> None:
        if self.dataset:
            require("dataset", self.dataset, [each.name for each in spec.datasets], " in this file")
        if self.targets and (self.gap or len(self._datasets(spec)) > 1):
            raise InputError(f"{self.name} lists targets, so it takes one dataset and no gap.")
        if self.values and not any(spec.systems[key].vary for key in self.needs().systems):
            raise InputError(f"{self.name} has values, but none of its systems varies.")
        shown = list(self._labels(spec))
        if self.gap:
            require("metric", self.gap, METRICS)
            if len(shown) < 2 or HUMAN in shown[:2]:
                raise InputError(f"{self.name} has a gap, so its first two systems must not be human.")
            if problem := metric_named(self.gap).problem():
                raise InputError(problem)
        for keys in self._datasets(spec):
            if self.split:
                require("split", self.split, keys.splits, f" among this file's for {keys.name}")
            if self.targets:
                splits_for(find_dataset(keys.name), self._choice(keys))

    def make(self, spec: "Spec", observer: Observer) -> Made:
        from evalsite.reports.examples.figure import make_examples

        labels, datasets = self._labels(spec), self._datasets(spec)
        has_seeds = any(spec.stored_systems(key)[0].seed is not None for key in self.needs().systems)
        seeds = ["The texts are those of each system's first seed."] * has_seeds
        charts, summary = [], {}
        for place, keys in enumerate(datasets, 1):
            figure = make_examples(find_dataset(keys.name), list(labels), self._choice(keys), labels=labels)
            slug = re.sub(r"[^A-Za-z0-9]+", "-", keys.name.replace("+", "-plus")).strip("-")
            name = self.name if len(datasets) == 1 else f"{self.name}-{place}-{slug}".rstrip("-")
            title = f"{self.title or 'Examples'}: {keys.name}"
            charts.append(replace(figure.chart, name=name, title=title, notes=[figure.description, *seeds]))
            summary[keys.name] = {"targets": figure.data["ref_id"].unique().tolist(), **figure.counts}
        sentences = tuple(" ".join(each.notes) for each in charts)
        return Made(charts=tuple(charts), summary=summary, sentences=sentences)

    def _datasets(self, spec: "Spec") -> list[DatasetKeys]:
        return [each for each in spec.datasets if self.dataset in (None, each.name)]

    def _choice(self, keys: DatasetKeys) -> Choice:
        return Choice(
            targets=self.targets,
            gap=bool(self.gap),
            score=self.gap or "",
            split=self.split or keys.splits,
            count=self.count,
            seed=self.seed,
            width=self.width,
        )

    def _labels(self, spec: "Spec") -> dict[str, str]:
        """Give what the figure calls each stored system that it shows."""
        labels: dict[str, str] = {}
        for key in self.systems:
            labels |= {HUMAN: HUMAN} if key == HUMAN else self._labels_of(spec, key)
        return labels

    def _labels_of(self, spec: "Spec", key: str) -> dict[str, str]:
        stored = spec.stored_systems(key)
        if not (varied := spec.systems[key].vary):
            return {stored[0].name: key}
        names = {each.value or 0.0: each.name for each in stored if each.seed == stored[0].seed}
        known, (parameter,) = list(names), varied
        values = self.values or [known[0], known[len(known) // 2], known[-1]]
        if unknown := [each for each in values if each not in names]:
            has = ", ".join(f"{each:g}" for each in known)
            raise InputError(f"{self.name} asks for {key} at {parameter} {unknown[0]:g}. It has {has}.")
        return {names[value]: f"{key}, {parameter} {value:g}" for value in values}
