"""How closely speakers choose what people choose to say: Kazemzadeh's Dice, and two that are stricter."""

import hashlib
import json
from typing import TYPE_CHECKING

from analysis.attributes import Tagger
from analysis.attributes.dice import BASELINE, MEASURES, PEOPLE
from analysis.attributes.language import LanguageError
from analysis.attributes.report import DICE_NOTES, agreement
from analysis.attributes.tables import MEASURE_NAMES
from analysis.experiments.grid import Grid, Row, Run, Score, Split
from analysis.experiments.score_tables import score_tables
from analysis.messages import message_of
from analysis.scores.metric import averaged
from analysis.tables import signature
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.models import HUMAN
from evalsite.errors import InputError
from evalsite.experiments.outputs.base import Made
from evalsite.experiments.outputs.labels import Labelled
from evalsite.experiments.outputs.published import Published
from evalsite.experiments.outputs.rows import rows_of, unchanged_models
from evalsite.experiments.parts import DatasetKeys
from evalsite.reports.sources import Source
from generators.observer import Observer

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec

TAGS = "Tags come from rules and a model-labelled word list."


class DiceTable(Labelled):
    """Tests each system against the baseline that says only the type, and against the first system."""

    published: list[Published] = []
    notes: list[str] = []

    def check(self, spec: "Spec") -> None:
        super().check(spec)
        self.require_varied(spec, varied=False)
        for key in self.systems:
            if spec.systems[key].imported == HUMAN or self.label(key) in (BASELINE, PEOPLE):
                raise InputError(f"Leave out {key}: the table has rows for people and the baseline already.")
        for each in self.published:
            each.check(self.systems, MEASURES)

    def make(self, spec: "Spec", observer: Observer) -> Made:
        rows = self._rows(spec)
        names = [run.system for row in rows if row.key in self.systems for run in row.runs]
        places = [(keys, split) for keys in spec.datasets for split in keys.splits]
        splits, digest = [], hashlib.sha256()
        warnings: dict[str, None] = {}
        for done, (keys, split) in enumerate(places):
            observer.progress(f"Tagging {keys.name} {split}", done, len(places))
            found, cautions, content = _scored(keys, split, names)
            splits.append(found)
            warnings |= dict.fromkeys(cautions)
            digest.update(content)
        signed_as = {"words": "built-in", "tests": "pictures-by-runs", "data": digest.hexdigest()[:12]}
        grid = Grid(
            self.name,
            self.title or "Agreement with people",
            rows,
            splits,
            [Score(name, MEASURE_NAMES[name]) for name in MEASURES],
            self.published,
            notes=[*DICE_NOTES, TAGS, _omissions(splits)],
            remarks=self.notes,
            signature=signature(signed_as),
            warnings=[*warnings, *unchanged_models(spec, self.labelled(), spec.datasets)],
        )
        tables, summary, sentences = score_tables(grid)
        return Made(tuple(tables), summary=summary, sentences=tuple(sentences))

    def _rows(self, spec: "Spec") -> list[Row]:
        rows = [Row(name, name, [Run(name, None)], trained=False) for name in (PEOPLE, BASELINE)]
        for key in self.systems:
            against = [BASELINE, *(first for first in self.systems[:1] if first != key)]
            rows += rows_of(spec, key, self.label(key), against)
        return rows


def _scored(keys: DatasetKeys, split: str, names: list[str]) -> tuple[Split, list[str], bytes]:
    """Score a split's targets that people and every system described. The bytes hold all their texts."""
    source = Source(find_dataset(keys.name))
    every, references = source.described(split)
    systems = {name: source.said(name, split) for name in names}
    speakers = [references, *systems.values()]
    if not (targets := [each for each in every if all(said.get(each.id) for said in speakers)]):
        raise InputError(f"No target of {keys.name} {split} has a reference and every system's expression.")
    try:
        items, warnings = agreement(targets, references, systems, Tagger())
    except LanguageError as error:
        raise InputError(message_of(error)) from error
    scores = {name: dict(zip(MEASURES, map(averaged, own.T), strict=True)) for name, own in items.items()}
    pictures = [each.picture for each in targets]
    content = json.dumps([[each.id, *(said[each.id] for said in speakers)] for each in targets]).encode()
    return (
        Split(keys.name, split, pictures, scores, keys.published_as, len(every) - len(targets)),
        warnings,
        content,
    )


def _omissions(splits: list[Split]) -> str:
    counts = "; ".join(f"{each.left_out:,} of {each.title}" for each in splits if each.left_out)
    return (
        f"Targets left out, since not all described them: {counts}." if counts else "No target was left out."
    )
