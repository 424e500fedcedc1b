"""The tables and figures of `analyse`: what people mention, beside what the experiment's speakers do."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

import pandas as pd
from pydantic import Field

from analysis.attributes import Tagger
from analysis.attributes.record import Said, Target
from analysis.studies.report import Part
from evalsite.corpus.lookup import find_dataset, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.errors import InputError
from evalsite.experiments.outputs.base import Made
from evalsite.experiments.outputs.labels import Labelled
from evalsite.experiments.outputs.names import file_word
from evalsite.experiments.outputs.rows import unchanged_models
from evalsite.reports.attributes import analysis_of
from evalsite.reports.sources import Source
from generators.observer import Observer

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec

Shown = Literal[
    "attributes", "words", "number_by_count", "size_by_area", "together", "by_person", "positions"
]
POOLED = "A speaker's seeds and runs are pooled, so its intervals do not allow for the luck of any training."


class Attributes(Labelled):
    """Has the figures of `analyse` for each dataset, but for Dice, which is a kind of its own."""

    systems: list[str] = []
    """Keys of the file. Without any, it covers every split of people's references."""
    show: list[Shown] = Field(list(get_args(Shown)), min_length=1)

    def check(self, spec: "Spec") -> None:
        super().check(spec)
        self.require_varied(spec, varied=False)
        for key in self.systems:
            if HUMAN in (spec.systems[key].imported, self.label(key)):
                raise InputError(f"Leave out {key}: people's references are always shown, as {HUMAN}.")

    def make(self, spec: "Spec", observer: Observer) -> Made:
        stored = {self.label(key): [each.name for each in spec.stored_systems(key)] for key in self.systems}
        notes = [POOLED] * any(len(names) > 1 for names in stored.values())
        tables, charts, summary, sentences = [], [], {}, []
        for done, dataset in enumerate(spec.datasets):
            observer.progress(f"Tagging {dataset.name}", done, len(spec.datasets))
            found = find_dataset(dataset.name)
            splits = dataset.splits if stored else Source(found).splits()
            analysis = analysis_of(Pooled(found, splits, stored), list(stored), "+".join(splits), Tagger())
            prefix = self.name + f"-{file_word(dataset.name)}" * (len(spec.datasets) > 1)
            where = f"{dataset.name} ({', '.join(splits)})"
            own = [name for name in analysis.tables if name in self.show]
            cautions = [
                *notes,
                *analysis.summary["warnings"],
                *unchanged_models(spec, self.labelled(), [dataset]),
            ]
            tables += [self._placed(analysis.tables[name], prefix, where, cautions) for name in own]
            charts += [self._placed(analysis.charts[name], prefix, where, cautions) for name in own]
            summary[dataset.name] = {name: analysis.summary["tables"][name] for name in own}
            sentences.append(
                _sentence(where, analysis.summary["targets"], analysis.tables["attributes"].shown)
            )
        return Made(tuple(tables), tuple(charts), summary, tuple(sentences))

    def _placed(self, part: Part, prefix: str, where: str, notes: list[str]) -> Part:
        title = f"{self.title}: " * bool(self.title) + f"{part.title}, in {where}"
        return replace(part, name=f"{prefix}_{part.name}", title=title, notes=[*part.notes, *notes])


class Pooled(Source):
    """Reads several splits as one, and the stored systems of each key as one speaker."""

    def __init__(self, dataset: Dataset, splits: Sequence[str], stored: Mapping[str, Sequence[str]]) -> None:
        super().__init__(dataset)
        self.chosen, self.stored = splits, stored

    def said(self, system: str, split: str | None) -> Said:
        ref_ids = dict(self.dataset.targets.values_list("pk", "source_id"))
        found: dict[str, list[str]] = defaultdict(list)
        for name in self.stored.get(system, [system]):
            for each in self.chosen:
                for key, texts in texts_by_target(self.dataset, name, each).items():
                    found[ref_ids[key]] += texts
        return dict(found)

    def described(self, split: str | None) -> tuple[list[Target], Said]:
        targets, references = super().described(None)
        return [target for target in targets if target.id in references], references


def _sentence(where: str, targets: int, shown: pd.DataFrame) -> str:
    people = shown[shown["System"] == HUMAN]
    shares = ", ".join(f"{row['Attribute']} in {row['Share']}" for row in people.to_dict("records"))
    return (
        f"We tagged the expressions for {targets:,} targets of {where} by rules and a model-labelled word "
        f"list. People mention the {shares} of their expressions."
    )
