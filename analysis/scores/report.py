"""Several systems scored and compared on the targets that they have in common."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis import __version__, stats
from analysis.scores import meteor_program, tokens
from analysis.scores.measurements import HIGHEST, METRICS, Scores, measure
from analysis.scores.meteor_program import Meteor
from analysis.scores.report_tables import comparison_tables, score_table
from analysis.scores.uncertainty import difference, estimate
from analysis.stats.paired import classical
from analysis.studies.report import Report
from analysis.tables import jsonable, signature


class Target(NamedTuple):
    ref_id: str
    image_id: str
    references: Sequence[str]


class Outputs(NamedTuple):
    sets: Mapping[str, Sequence[str]]
    """Expressions by ref_id."""
    decoder: str = ""


@dataclass(frozen=True, kw_only=True)
class ScoreReport(Report):
    items: pd.DataFrame
    """A row for each system and target."""


def common_targets(targets: Sequence[Target], systems: Mapping[str, Outputs]) -> list[Target]:
    return [
        target
        for target in targets
        if target.references and all(outputs.sets.get(target.ref_id) for outputs in systems.values())
    ]


def score_report(
    targets: Sequence[Target],
    systems: Mapping[str, Outputs],
    dataset: str,
    split: str,
    meteor: Meteor | str,
    progress: Callable[[], object] = lambda: None,
) -> ScoreReport:
    """`meteor` is the running program, or a line that says why there is none."""
    common = common_targets(targets, systems)
    references, pictures = [each.references for each in common], [each.image_id for each in common]
    sets = {name: [outputs.sets[each.ref_id] for each in common] for name, outputs in systems.items()}
    program = meteor if isinstance(meteor, Meteor) else None
    scores = {}
    for name in systems:
        scores[name] = measure(sets[name], references, None, program or False)
        progress()
    found = {
        name: _describe(sets[name], scores[name], pictures) | {"decoder": outputs.decoder or None}
        for name, outputs in systems.items()
    }
    comparisons = [row for metric in METRICS for row in _compare(scores, metric, pictures)]
    left_out = {
        "targets": len(targets) - len(common),
        "without_references": sum(not target.references for target in targets),
        "missing": {
            name: sum(not outputs.sets.get(target.ref_id) for target in targets)
            for name, outputs in systems.items()
        },
    }
    texts = [text for said in (references, *sets.values()) for own in said for text in own]
    digest = hashlib.sha256(json.dumps([common, sorted(sets.items())]).encode()).hexdigest()
    signed = signature(
        {"refstudy": __version__, "dataset": dataset, "split": split, "targets": len(common)}
        | {"tokenizer": tokens.name_for(texts), "cider": "D", "self-cider": "luo"}
        | {"frequencies": "scored-references", "meteor": meteor_program.VERSION if program else "none"}
        | {"tests": "by-picture", "interval": "picture-jackknife", "correction": "holm", "data": digest[:12]}
    )
    warnings = _warnings(found)
    notes = [
        _omissions(left_out, len(targets)),
        *tokens.note_for(texts),
        *([meteor] if isinstance(meteor, str) else []),
    ]
    tables = [score_table(found, dataset, split), *comparison_tables(comparisons)]
    summary = {
        "dataset": dataset,
        "split": split,
        "signature": signed,
        "warnings": warnings,
        "notes": notes,
        "left_out": left_out,
        "systems": found,
        "comparisons": comparisons,
    }
    return ScoreReport(
        jsonable(summary),
        {t.name: replace(t, notes=[*t.notes, *notes], warnings=warnings, signature=signed) for t in tables},
        items=pd.concat(
            [_items(name, common, sets[name], scores[name]) for name in systems], ignore_index=True
        ),
    )


def _describe(sets: list[Sequence[str]], scores: dict[str, Scores], pictures: list[str]) -> dict[str, Any]:
    estimates = {metric: estimate(each, pictures) for metric, each in scores.items()}
    sizes = [len(texts) for texts in sets]
    return {
        "n": len(sets),
        **{metric: each.value for metric, each in estimates.items()},
        "intervals": {
            metric: None if np.isnan(each.error) else list(each.interval_up_to(HIGHEST[metric]))
            for metric, each in estimates.items()
        },
        "self_cider_n": np.count_nonzero(~np.isnan(scores["self_cider"].items)),
        "set_size": [min(sizes), max(sizes)],
        "empty": sum(not text.strip() for texts in sets for text in tokens.spaced(texts)),
    }


def _compare(scores: dict[str, dict[str, Scores]], metric: str, pictures: list[str]) -> list[dict[str, Any]]:
    """One score's pairs are a family for Holm's correction, which the intervals follow too."""
    values = {
        name: each[metric].items for name, each in scores.items() if not np.isnan(each[metric].items).all()
    }
    rows: list[dict[str, Any]] = []
    gaps = []
    for (a, first), (b, second) in combinations(values.items(), 2):
        both = ~np.isnan(first - second)
        test = {
            key: value for key, value in classical(first[both], second[both]).items() if "only" not in key
        }
        rows.append({"a": a, "b": b, "metric": metric, "n": int(both.sum())} | test)
        gaps.append(difference(first - second, pictures))
    p = [gap.p() for gap in gaps]
    corrected = zip(
        p, stats.holm(p), stats.holm_levels(p), stats.holm([row["p_classical"] for row in rows]), strict=True
    )
    for row, gap, (alone, p_holm, level, classical_holm) in zip(rows, gaps, corrected, strict=True):
        low, high = np.clip(gap.interval(level), -HIGHEST[metric], HIGHEST[metric])
        row |= {"difference": gap.value, "low": low, "high": high, "confidence": 1 - level}
        row |= {"p": alone, "p_holm": p_holm, "p_pictures": alone, "p_pictures_holm": p_holm}
        row["p_classical_holm"] = classical_holm
    return rows


def _warnings(found: dict[str, dict[str, Any]]) -> list[str]:
    warnings = []
    if any(np.isnan(each["cider"]) for each in found.values()):
        warnings.append(
            "CIDEr and Self-CIDEr are undefined: they need two targets, with words in references."
        )
    if len({size for each in found.values() if each["self_cider_n"] for size in each["set_size"]} - {1}) > 1:
        warnings.append("Sets differ in size, and Self-CIDEr is comparable only between sets of one size.")
    return warnings


def _omissions(left_out: dict[str, Any], total: int) -> str:
    if not left_out["targets"]:
        return "No target was left out."
    reasons = [f"{name} lacks {n:,}" for name, n in left_out["missing"].items() if n]
    if left_out["without_references"]:
        reasons.append(f"references are missing for {left_out['without_references']:,}")
    return f"Left out for every system: {left_out['targets']:,} of {total:,} targets ({'; '.join(reasons)})."


def _items(
    name: str, targets: list[Target], sets: list[Sequence[str]], scores: dict[str, Scores]
) -> pd.DataFrame:
    return pd.DataFrame(
        {"system": name, "ref_id": [t.ref_id for t in targets], "image_id": [t.image_id for t in targets]}
        | {"set_size": [len(texts) for texts in sets], "text": ["\n".join(texts) for texts in sets]}
        | {metric: each.items for metric, each in scores.items()}
    )
