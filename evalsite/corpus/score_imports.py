"""Importing an outside score, or a predicted box, for each of a system's expressions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from uuid import uuid4

from analysis.messages import Message, Option, Remedy
from analysis.scores.model_scores import BOXES, HIT_IOU, LISTENER, NUMBERS, Result
from analysis.scores.registry import METRICS
from evalsite.corpus.expression_scores import Key, key_of_text, results_of, spaced, store_results
from evalsite.corpus.lookup import split_order, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset, Reference, Scorer
from evalsite.corpus.predicted_boxes import Predicted, hits_of
from evalsite.corpus.readers.boxes import Frame
from evalsite.corpus.readers.headers import plain
from evalsite.corpus.readers.predictions import Predictions
from evalsite.corpus.readers.scores import ScoreOptions, ScoreSheet, read_scores, score_in
from evalsite.corpus.readers.tables import Row
from evalsite.corpus.records import OutputRecord
from evalsite.corpus.target_match import match
from evalsite.errors import InputError
from evalsite.storage.database import writing

NAME = re.compile(r"[^\W\d_][\w.+-]{0,39}")
TAKEN = re.compile(
    rf"{LISTENER}|n|intervals|length|length_unit|set_size|empty|decoder|split|system|ref_id|image_id|text"
    r"|.*_(n|low|high|missing|unreadable|reranked)"
)
"""The keys that a report of scores has already, beside the metrics'."""
OF_BOXES = "box_accuracy"


class Scored(NamedTuple):
    """A row of the file, and the expression that it is about."""

    row: Row
    target: int
    ref_id: str
    text: str


class ScoresImport(NamedTuple):
    dataset: Dataset
    system: str
    name: str
    kind: str
    values: list[tuple[Scored, float]]
    splits: list[str]
    notes: list[str]


def read_import(dataset: Dataset, system: str, path: Path, options: ScoreOptions) -> ScoresImport:
    """Read a file and match its rows to the system's expressions, storing nothing."""
    texts, file = texts_by_target(dataset, system), read_scores(path, options)
    name = options.name or (plain(file.score) if file.score else OF_BOXES)
    if not NAME.fullmatch(name) or name.lower() in METRICS or TAKEN.fullmatch(name):
        rule = "up to 40 letters, digits and _.+- that no column of `score` has"
        raise InputError(f"A score cannot be called {name!r}. Give ", Option("name"), f", in {rule}.")
    rows, notes = _matched(dataset, system, file, texts, options)
    if file.score:
        found = [score_in(each.row, file.score) for each in rows]
    else:
        found = hits_of(file, _with_targets(dataset, rows), options)
    if not (values := [(row, value) for row, value in zip(rows, found, strict=True) if value is not None]):
        raise InputError(f"{path}: no row has a score for an expression of {system!r}.")
    split_of = dict(dataset.targets.values_list("pk", "split"))
    scored = Counter(split_of[row.target] for row, _ in values)
    splits = sorted(scored, key=split_order)
    for split in splits:
        total = sum(len(own) for target, own in texts.items() if split_of[target] == split)
        lacking = f" The other {total - scored[split]:,} get no score from it." * (total > scored[split])
        notes.append(f"{split}: it scores {scored[split]:,} of {total:,} expressions.{lacking}")
    kind = NUMBERS if file.score else BOXES
    return ScoresImport(dataset, system, name, kind, values, splits, [file.in_words(), *notes])


def _matched(
    dataset: Dataset, system: str, file: ScoreSheet, texts: Mapping[int, list[str]], options: ScoreOptions
) -> tuple[list[Scored], list[str]]:
    """Find each row's expression, and say which rows have none."""
    rows, keys = file.sheet.rows, dict(dataset.targets.values_list("source_id", "pk"))
    # Ids are matched as those of outputs are, with each row's place standing for its text.
    places = [OutputRecord(row.id("id"), str(at)) for at, row in enumerate(rows)]
    matched = match(dataset, [Predictions(file.path, places, file.ids, "", options.for_ids())])
    typed = Reference.objects.filter(target__dataset=dataset).values_list("target", "raw", "text")
    cleaned = {(key, spaced(raw)): text for key, raw, text in typed} if system == HUMAN else {}
    found, notes = list[Scored](), list(matched.notes)
    for ref_id, theirs in matched.sets.items():
        if (target := keys[ref_id]) in texts:
            own = [Scored(rows[int(at)], target, ref_id, "") for at in theirs]
            has_text = "text" in file.sheet.fields
            found += _by_text(own, texts[target], cleaned) if has_text else _in_order(own, texts[target])
    if "text" not in file.sheet.fields and len({each.target for each in found}) < len(found):
        notes.append("There is no text column, so each target's rows were taken in the order of its set.")
    if unknown := matched.unknown:
        notes.append(f"Ids that no target has, and were skipped: {len(unknown):,}, such as {unknown[0]}.")
    if silent := sum(keys[ref_id] not in texts for ref_id in matched.sets):
        notes.append(f"Targets that {system} does not describe, and were skipped: {silent:,}.")
    return found, notes


def _in_order(rows: Sequence[Scored], texts: Sequence[str]) -> list[Scored]:
    if len(rows) != len(texts):
        raise rows[-1].row.fault(
            f"the rows of ref_id {rows[0].ref_id} number {len(rows)}, and its expressions {len(texts)}. "
            "Give each expression one row, or add a text column that says which is meant"
        )
    return [each._replace(text=text) for each, text in zip(rows, texts, strict=True)]


def _by_text(rows: Sequence[Scored], texts: Sequence[str], cleaned: Mapping[Key, str]) -> Iterator[Scored]:
    """Match rows by their text. `cleaned` gives a reference by its target and the way that it was typed."""
    left = Counter(map(spaced, texts))
    for each in rows:
        text = spaced(each.row.text("text"))
        text = text if left[text] else spaced(cleaned.get((each.target, text), text))
        if text not in left:
            has = ", ".join(repr(own[:60]) for own in texts[:3])
            raise each.row.fault(f"ref_id {each.ref_id} has {has}, not {text[:60]!r}. Check whose file it is")
        if not left[text]:
            raise each.row.fault(f"{text[:60]!r} of ref_id {each.ref_id} is scored in an earlier row too")
        left[text] -= 1
        yield each._replace(text=text)


def _with_targets(dataset: Dataset, rows: Sequence[Scored]) -> list[Predicted]:
    fields = [
        f"object__{name}" for name in ("picture__width", "picture__height", "x", "y", "width", "height")
    ]
    targets = {
        key: (Frame(width, height), tuple(box))
        for key, width, height, *box in dataset.targets.values_list("pk", *fields)
    }
    return [Predicted(each.row, *targets[each.target]) for each in rows]


def checked_results(found: ScoresImport, replace: bool) -> tuple[Scorer | None, dict[Key, Result]]:
    """Give the import's results and the scorer that has their name, unless they conflict with it."""
    values = defaultdict(list)
    for each, value in found.values:
        values[key_of_text(each.target, each.text)].append(value)
    # A text that a set repeats has one result, which keeps the set's mean as it is.
    results = {key: Result(fmean(own)) for key, own in values.items()}
    named = found.dataset.scorers.exclude(kind=LISTENER).filter(name=found.name)
    other_name = Message("Give another ", Option("name"))
    if named.exclude(kind=found.kind).exists():
        raise InputError(f"{found.name!r} holds another kind of score in {found.dataset}. ", other_name, ".")
    scorer = named.filter(system=found.dataset.systems.filter(name=found.system).first()).first()
    stored = results_of(scorer) if scorer and not replace else {}
    if differing := sum(stored.get(key, result) != result for key, result in results.items()):
        raise InputError(
            f"{found.name!r} already has other values for {differing:,} of these expressions. ",
            other_name,
            Remedy(", or add --replace.", ", or tick “Replace different scores”."),
        )
    return scorer, results


def store_import(found: ScoresImport, replace: bool) -> str:
    """Store the scores, all or none, and describe them. `replace` empties each split that they touch."""
    with writing():
        # The row lock makes two imports take turns.
        Dataset.objects.select_for_update().get(pk=found.dataset.pk)
        scorer, results = checked_results(found, replace)
        if scorer is None:
            system = None if found.system == HUMAN else found.dataset.systems.get(name=found.system)
            scorer = found.dataset.scorers.create(
                key=uuid4().hex, name=found.name, kind=found.kind, system=system
            )
        elif replace:
            scorer.results.filter(target__split__in=found.splits).delete()
        store_results(scorer, results)
    return "\n".join([*found.notes, f"Stored {amount_of(found)}"])


def amount_of(found: ScoresImport) -> str:
    values = [value for _, value in found.values]
    mean = (
        f"{sum(values):,.0f} hit at IoU {HIT_IOU}"
        if found.kind == BOXES
        else f"their mean is {fmean(values):g}"
    )
    return f"{found.name!r} for {len(values):,} expressions of {found.system}: {mean}."
