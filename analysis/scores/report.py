"""Several systems scored and compared on the targets that they have in common."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis import __version__
from analysis.length import length_entry
from analysis.scores import tokens
from analysis.scores.measurements import Measured, measure, unmeasured
from analysis.scores.metric import Metric, Texts
from analysis.scores.model_scores import ModelScore, Results
from analysis.scores.registry import all_metrics, optional_metrics, signature_parts
from analysis.scores.report_models import ModelColumn
from analysis.scores.report_tables import Column, comparison_tables, score_table
from analysis.scores.uncertainty import difference, estimate, share_interval
from analysis.stats.families import holm, holm_levels
from analysis.stats.paired import classical
from analysis.studies.report import Report, signed
from analysis.tables import Table, jsonable, signature


class Target(NamedTuple):
    ref_id: str
    image_id: str
    references: Sequence[str]


class Outputs(NamedTuple):
    sets: Mapping[str, Sequence[str]]
    """Expressions by ref_id."""
    decoder: str = ""
    are_references: bool = False
    """If so they get a length, but no score against themselves."""
    origin: Mapping[str, Any] = {}


@dataclass(frozen=True, kw_only=True)
class ScoreReport(Report):
    items: pd.DataFrame
    """A row for each system and target."""
    failures: dict[str, str]
    """Why each metric that was to run did not."""


def common_targets(targets: Sequence[Target], systems: Mapping[str, Outputs]) -> list[Target]:
    return [
        target
        for target in targets
        if target.references and all(outputs.sets.get(target.ref_id) for outputs in systems.values())
    ]


def left_out_of(targets: Sequence[Target], systems: Mapping[str, Outputs]) -> dict[str, Any]:
    """Count the targets that are not common to the systems, in all and by cause."""
    return {
        "targets": len(targets) - len(common_targets(targets, systems)),
        "without_references": sum(not target.references for target in targets),
        "missing": {
            name: sum(not outputs.sets.get(target.ref_id) for target in targets)
            for name, outputs in systems.items()
        },
    }


def score_report(
    targets: Sequence[Target],
    systems: Mapping[str, Outputs],
    dataset: str,
    split: str,
    optional: Collection[str] = (),
    progress: Callable[[], object] = lambda: None,
    by_models: Sequence[tuple[ModelScore, Results]] = (),
    remarks: Sequence[str] = (),
) -> ScoreReport:
    """Score and compare the systems, with these optional metrics too. `progress` follows each system.

    `by_models` are further scores, which were worked out elsewhere, and `remarks` are further notes.
    """
    common = common_targets(targets, systems)
    references, pictures = [each.references for each in common], [each.image_id for each in common]
    sets = {name: [outputs.sets[each.ref_id] for each in common] for name, outputs in systems.items()}

    scored = [name for name, outputs in systems.items() if not outputs.are_references]

    def batches() -> Iterator[Texts]:
        for name in scored:
            yield Texts(sets[name], references)
            progress()

    measured, failures = measure(batches(), optional if scored else ())
    scores = dict.fromkeys(systems, unmeasured(len(common))) | dict(zip(scored, measured, strict=True))
    origins = {name: outputs.origin for name, outputs in systems.items()}
    models = [ModelColumn(*each, [target.ref_id for target in common], origins) for each in by_models]
    models = [each for each in models if each.is_shown]
    scores = {name: own | {m.score.name: m.scores(name) for m in models} for name, own in scores.items()}
    columns: list[Column] = [*all_metrics(), *(each.score for each in models)]
    found = {
        name: _describe(sets[name], scores[name], columns, pictures)
        | {"decoder": outputs.decoder or None}
        | {key: value for each in models for key, value in each.entry(name).items()}
        for name, outputs in systems.items()
    }
    comparisons = [row for metric in all_metrics() for row in _compare(scores, metric, pictures)]
    comparisons += [m.marked(row) for m in models for row in _compare(scores, m.score, pictures)]
    left_out = left_out_of(targets, systems)
    texts = [text for said in (references, *sets.values()) for own in said for text in own]
    digest = hashlib.sha256(json.dumps([common, sorted(sets.items())]).encode()).hexdigest()
    signed_as = signature(
        {"refstudy": __version__, "dataset": dataset, "split": split, "targets": len(common)}
        | {"tokenizer": tokens.name_for(texts), **signature_parts(set(optional) - set(failures))}
        | {key: value for each in models for key, value in each.signature().items()}
        | {"tests": "by-picture", "interval": "picture-jackknife", "correction": "holm", "data": digest[:12]}
    )
    warnings = _warnings({name: found[name] for name in scored})
    warnings += [warning for each in models for warning in each.warnings(split)]
    notes = [
        omissions(left_out, len(targets)),
        *tokens.note_for(texts),
        *(f"{each.label} was not asked for." for each in optional_metrics() if each.name not in optional),
        *failures.values(),
        *(note for each in models for note in each.notes()),
        *remarks,
    ]
    tables = [score_table(found, dataset, split, scored, columns), *comparison_tables(comparisons, columns)]
    summary = {
        "dataset": dataset,
        "split": split,
        "signature": signed_as,
        "warnings": warnings,
        "notes": notes,
        "left_out": left_out,
        "systems": found,
        "comparisons": comparisons,
    } | ({"model_scores": [each.about(split) for each in models]} if models else {})
    return ScoreReport(
        jsonable(summary),
        signed(tables, Table, signed_as, notes, warnings),
        items=pd.concat(
            [_items(name, common, sets[name], scores[name]) for name in systems], ignore_index=True
        ),
        failures=failures,
    )


def _describe(
    sets: list[Sequence[str]], scores: Measured, columns: list[Column], pictures: list[str]
) -> dict[str, Any]:
    estimates = {metric: estimate(scores[metric.name], pictures) for metric in columns}
    sizes = [len(texts) for texts in sets]
    intervals = {metric: each.interval_within(*metric.range) for metric, each in estimates.items()}
    shares = [each for each in columns if isinstance(each, ModelScore) and each.is_share]
    intervals |= {each: share_interval(scores[each.name].items, pictures) for each in shares}
    return {
        "n": len(sets),
        **{metric.name: each.value for metric, each in estimates.items()},
        "intervals": {
            metric.name: None if np.isnan(ends[0]) else list(ends) for metric, ends in intervals.items()
        },
        **{f"{m.name}_n": np.count_nonzero(~np.isnan(scores[m.name].items)) for m in estimates if m.of_sets},
        **length_entry(text for texts in sets for text in texts),
        "set_size": [min(sizes), max(sizes)],
        "empty": sum(not text.strip() for texts in sets for text in tokens.spaced(texts)),
    }


def _compare(scores: dict[str, Measured], metric: Column, pictures: list[str]) -> list[dict[str, Any]]:
    """Test each pair of systems. One metric's pairs are a family for Holm's correction, intervals too."""
    every = {name: each[metric.name].items for name, each in scores.items()}
    values = {name: items for name, items in every.items() if not np.isnan(items).all()}
    widest = metric.range[1] - metric.range[0]
    rows: list[dict[str, Any]] = []
    gaps = []
    for (a, first), (b, second) in combinations(values.items(), 2):
        both = ~np.isnan(first - second)
        if isinstance(metric, ModelScore) and not both.any():
            continue
        test = {
            key: value for key, value in classical(first[both], second[both]).items() if "only" not in key
        }
        rows.append({"a": a, "b": b, "metric": metric.name, "n": int(both.sum())} | test)
        gaps.append(difference(first - second, pictures))
    p = [gap.p() for gap in gaps]
    corrected = zip(p, holm(p), holm_levels(p), holm([row["p_classical"] for row in rows]), strict=True)
    for row, gap, (alone, p_holm, level, classical_holm) in zip(rows, gaps, corrected, strict=True):
        low, high = np.clip(gap.interval(level), -widest, widest)
        row |= {"difference": gap.value, "low": low, "high": high, "confidence": 1 - level}
        row |= {"p": alone, "p_holm": p_holm, "p_pictures": alone, "p_pictures_holm": p_holm}
        row["p_classical_holm"] = classical_holm
    return rows


def _warnings(found: dict[str, dict[str, Any]]) -> list[str]:
    warnings = []
    for metric in all_metrics():
        if metric.if_undefined and any(np.isnan(each[metric.name]) for each in found.values()):
            warnings.append(metric.if_undefined)
        sizes = {size for each in found.values() if each.get(f"{metric.name}_n") for size in each["set_size"]}
        if len(sizes - {1}) > 1:
            warnings.append(unequal_sets(metric))
    return warnings


def unequal_sets(metric: type[Metric]) -> str:
    return f"Sets differ in size, and {metric.label} is comparable only between sets of one size."


def omissions(left_out: dict[str, Any], total: int) -> str:
    if not left_out["targets"]:
        return "No target was left out."
    reasons = [f"{name} lacks {n:,}" for name, n in left_out["missing"].items() if n]
    if left_out["without_references"]:
        reasons.append(f"references are missing for {left_out['without_references']:,}")
    return f"Left out for every system: {left_out['targets']:,} of {total:,} targets ({'; '.join(reasons)})."


def _items(name: str, targets: list[Target], sets: list[Sequence[str]], scores: Measured) -> pd.DataFrame:
    return pd.DataFrame(
        {"system": name, "ref_id": [t.ref_id for t in targets], "image_id": [t.image_id for t in targets]}
        | {"set_size": [len(texts) for texts in sets], "text": ["\n".join(texts) for texts in sets]}
        | {metric: each.items for metric, each in scores.items()}
    )
