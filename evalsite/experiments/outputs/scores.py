"""The table kind `scores`: systems' automatic scores over datasets and splits, with tests between rows."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from analysis.experiments.grid import Grid, Row, Score, Split
from analysis.experiments.score_tables import COMPANIONS, MARKS, score_tables
from analysis.length import length_entry, length_heading
from analysis.scores import tokens
from analysis.scores.lengths import LENGTH
from analysis.scores.registry import METRICS, metric_named, signature_parts
from analysis.scores.report import omissions, unequal_sets
from analysis.tables import signature
from analysis.writeup.document import listed
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.models import HUMAN
from evalsite.corpus.withdrawal import erased_from
from evalsite.errors import InputError
from evalsite.experiments.outputs.base import Made, Needs, Output
from evalsite.experiments.outputs.published import Published
from evalsite.experiments.outputs.rows import rows_of, unchanged_models
from evalsite.experiments.outputs.stored_scores import Scored, scored, sharing_scores
from evalsite.experiments.parts import DatasetKeys, Key, Keys
from generators.observer import Observer

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec


class RowKeys(Keys):
    system: Key
    """A system with `vary` gives a row for each value."""
    label: str = ""
    group: str = ""
    """A first label that neighbouring rows share, such as the model of several decoders."""
    against: list[Key] = []
    """The systems of other rows that this one is tested against."""


class ScoreTable(Output):
    rows: list[RowKeys] = Field(min_length=1)
    scores: list[str] = Field(["cider", "bleu1"], min_length=1)
    """Registered metrics, or `length`."""
    datasets: list[str] = []
    """Those of the file's datasets that it shows. By default, all."""
    family: Literal["column", "table"] = "column"
    """The comparisons that Holm's correction covers."""
    published: list[Published] = []
    notes: list[str] = []

    def needs(self) -> Needs:
        return Needs(systems=tuple(row.system for row in self.rows))

    def check(self, spec: "Spec") -> None:
        _among("scores", self.scores, [*METRICS, LENGTH])
        _among("datasets", self.datasets, [each.name for each in spec.datasets])
        _once("rows", [row.system for row in self.rows])
        _once("rows", [row.title for row in self._rows(spec)])
        single = [row.system for row in self.rows if not spec.systems[row.system].vary]
        for row in self.rows:
            _among(f"against of {row.system}", row.against, [key for key in single if key != row.system])
        pairs = [" against ".join(sorted([row.system, other])) for row in self.rows for other in row.against]
        _once("rows", pairs)
        if len({other for row in self.rows for other in row.against}) > len(MARKS):
            raise InputError(f"A table has marks for tests against {len(MARKS)} rows at most.")
        for each in self.published:
            each.check(single, [*METRICS, LENGTH])
        if taken := {each.name for each in spec.outputs} & {self.name + end for end in COMPANIONS}:
            raise InputError(f"{min(taken)} names a table that goes with {self.name}. Choose another name.")

    def make(self, spec: "Spec", observer: Observer) -> Made:
        rows, datasets = self._rows(spec), self._datasets(spec)
        splits, found = self._splits(rows, datasets, observer)
        failures = {name: why for own in found.values() for name, why in own.failures.items()}
        scores, notes = self._scores(found.values())
        notes += _omissions(found)
        notes += [f"{metric_named(name).label} is left empty. {why}" for name, why in failures.items()]
        notes += filter(None, (erased_from(find_dataset(keys.name)) for keys in datasets))
        titles = {keys.system: Row("", keys.label or keys.system, [], keys.group).title for keys in self.rows}
        grid = Grid(
            self.name,
            self.title or f"Automatic scores on {listed(keys.name for keys in datasets)}",
            rows,
            splits,
            scores,
            published=self.published,
            other_scores=[_score_named(name) for name in [*METRICS, LENGTH] if name not in self.scores],
            one_family=self.family == "table",
            notes=notes,
            remarks=self.notes,
            signature=self._signature(found, failures),
            warnings=[*self._warnings(found.values()), *unchanged_models(spec, titles, datasets)],
        )
        tables, summary, sentences = score_tables(grid)
        return Made(tuple(tables), summary=summary | {"failures": failures}, sentences=tuple(sentences))

    def _splits(
        self, rows: list[Row], datasets: list[DatasetKeys], observer: Observer
    ) -> tuple[list[Split], dict[str, Scored]]:
        """Score every split, and also give what was found by the splits' titles."""
        systems = list(dict.fromkeys(run.system for row in rows for run in row.runs))
        places = [(keys, split) for keys in datasets for split in keys.splits]
        with sharing_scores() as shared:
            found = [scored(keys.name, split, systems, self.scores, observer) for keys, split in places]
        splits = []
        for (keys, split), own in zip(places, found, strict=True):
            # A metric that failed on a later split is left empty in all of them.
            scores = {name: each | shared.filled(each, len(own.targets)) for name, each in own.scores.items()}
            splits.append(
                Split(keys.name, split, own.pictures, scores, keys.published_as, own.left_out["targets"])
            )
        return splits, {split.title: own for split, own in zip(splits, found, strict=True)}

    def _datasets(self, spec: "Spec") -> list[DatasetKeys]:
        known = {each.name: each for each in spec.datasets}
        return [known[name] for name in self.datasets or known]

    def _rows(self, spec: "Spec") -> list[Row]:
        return [
            row
            for keys in self.rows
            for row in rows_of(spec, keys.system, keys.label or keys.system, keys.against, keys.group)
        ]

    def _scores(self, found: Iterable[Scored]) -> tuple[list[Score], list[str]]:
        """Describe the table's scores, and give the notes that explain them."""
        texts, scores = _texts(found), [_score_named(name) for name in self.scores]
        notes = [
            *tokens.note_for(texts),
            *(metric_named(name).note for name in self.scores if name != LENGTH),
        ]
        if LENGTH in self.scores:
            label, note = length_heading([str(length_entry(texts)["length_unit"])])
            scores = [each._replace(label=label) if each.name == LENGTH else each for each in scores]
            notes.append(note)
        return scores, list(filter(None, notes))

    def _warnings(self, found: Iterable[Scored]) -> list[str]:
        warnings: dict[str, None] = {}
        for own in found:
            systems = [name for name in own.sets if name != HUMAN]
            sizes = {len(texts) for name in systems for texts in own.sets[name]} - {1}
            for metric in (metric_named(name) for name in self.scores if name != LENGTH):
                if metric.if_undefined and any(
                    math.isnan(own.scores[s][metric.name].corpus) for s in systems
                ):
                    warnings[metric.if_undefined] = None
                if metric.of_sets and len(sizes) > 1:
                    warnings[unequal_sets(metric)] = None
        return list(warnings)

    def _signature(self, found: Mapping[str, Scored], failures: Mapping[str, str]) -> str:
        digest = hashlib.sha256("".join(own.digest for own in found.values()).encode()).hexdigest()
        return signature(
            {"tokenizer": tokens.name_for(_texts(found.values()))}
            | signature_parts(set(self.scores) - set(failures))
            | {"tests": "pictures-by-runs", "correction": f"holm-{self.family}", "data": digest[:12]}
        )


def _score_named(name: str) -> Score:
    if name == LENGTH:
        return Score(name, "Length", (0, math.inf), 2)
    metric = metric_named(name)
    return Score(name, metric.label, metric.range)


def _texts(found: Iterable[Scored]) -> list[str]:
    """List each distinct expression and reference once."""
    said = (sets for own in found for sets in ([each.references for each in own.targets], *own.sets.values()))
    return list({text for sets in said for texts in sets for text in texts})


def _omissions(found: Mapping[str, Scored]) -> Iterator[str]:
    if not any(own.left_out["targets"] for own in found.values()):
        yield "No target was left out."
    for title, own in found.items():
        if count := own.left_out["targets"]:
            yield f"{title}: {omissions(own.left_out, len(own.targets) + count)}"
    if any(HUMAN in own.sets for own in found.values()):
        yield "The references are never scored against themselves."


def _among(key: str, given: list[str], known: list[str]) -> None:
    if unknown := [each for each in given if each not in known]:
        raise InputError(f"The {key} cannot have {unknown[0]!r}. Choose from: {', '.join(known) or 'none'}.")
    _once(key, given)


def _once(key: str, given: list[str]) -> None:
    if twice := [each for each, count in Counter(given).items() if count > 1]:
        raise InputError(f"The {key} cannot have {twice[0]!r} twice.")
