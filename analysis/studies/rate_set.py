"""Results of a `rate-set` study: quality and diversity (Panagiaris, Hart and Gkatzia, section 8.3)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis import figures, stats
from analysis.scores.metric import averaged
from analysis.scores.registry import metric_named
from analysis.scores.uncertainty import estimate
from analysis.studies.common_tables import (
    CROWD_NOTE,
    Splits,
    agreement_table,
    assemble,
    bounds,
    each_system,
    rating_table,
)
from analysis.studies.comparisons import compare_judgments
from analysis.studies.correlations import correlation_table, correlations
from analysis.studies.distributions import distribution_chart, distribution_table
from analysis.studies.measures import (
    Measure,
    Rows,
    alpha,
    by_system,
    coded,
    describe,
    distinct,
    firsts,
    mean,
    middle,
    once,
    question_measure,
    questions_of,
    success_interval,
)
from analysis.studies.ranking import Estimate, rank
from analysis.studies.record import Record
from analysis.studies.report import Report
from analysis.tables import Table, number, percent, span

UNAMBIGUOUS = Measure("unambiguous", "unambiguous", (0, 1))
"""The share of a set that one worker found unambiguous."""


def _members(design: Mapping[str, Any]) -> list[str]:
    return [f"unambiguous_{n}" for n in range(1, design["set_size"] + 1)]


def judged(record: Record) -> pd.DataFrame:
    """The counted judgments, each with its set's `quality`: how many members reached the quorum."""
    rows = record.counted
    votes = rows[_members(record.design)].astype(float)
    passed = votes.groupby([rows["stimulus"], rows["system"]]).transform("sum") >= record.design["quorum"]
    return rows.assign(votes=votes.sum(axis=1), unambiguous=votes.mean(axis=1), quality=passed.sum(axis=1))


def quality_measure(design: Mapping[str, Any]) -> Measure:
    return Measure("quality", "quality", (0, design["set_size"]), votes="votes", unit="expressions")


def rate_set_report(record: Record) -> Report:
    design, rows = record.design, judged(record)
    quality = quality_measure(design)
    (diversity,) = map(question_measure, questions_of(design))
    splits = {
        name: _split(rows[rows["split"] == name], design, quality, diversity) for name in design["splits"]
    }
    tables = [
        _results_table(splits, design),
        rating_table(splits, [diversity]),
        agreement_table(splits, [UNAMBIGUOUS, diversity]),
        correlation_table(splits, [UNAMBIGUOUS, diversity], record),
        distribution_table(splits, [diversity]),
    ]
    charts = [_human_chart(splits, record), _automatic_chart(record), distribution_chart(splits, [diversity])]
    return assemble(record, {"set": design["set_size"]}, splits, tables, charts, [quality, diversity])


def _split(
    rows: pd.DataFrame, design: Mapping[str, Any], quality: Measure, diversity: Measure
) -> dict[str, Any]:
    members, rule = _members(design), (design["quorum"], design["judgments"])
    columns = [*members, diversity.column, quality.column, quality.votes, "seconds_to_rate"]

    def agreement(within: Rows) -> dict[str, float]:
        units = [within["stimulus"] * len(members) + place for place in range(len(members))]
        on_members = stats.krippendorff_alpha(np.ravel(units), np.ravel([within[name] for name in members]))
        return {"unambiguous": on_members, "diversity": alpha(within, diversity)}

    def system(within: Rows) -> dict[str, Any]:
        sets, rating = within["quality"][firsts(within["stimulus"])], describe(within, diversity)
        count, interval = mean(sets), success_interval(within, quality, rule)
        return {
            "n": len(sets),
            "quality": count,
            "quality_interval": interval,
            "quality_share": count / design["set_size"],
            "quality_share_interval": [end / design["set_size"] for end in interval],
            "diversity": rating["mean"],
            "diversity_interval": rating["interval"],
            "judgments": rating["n"],
            "workers": distinct(within["worker"]),
            "seconds_to_rate": middle(within["seconds_to_rate"]),
            "ratings": {"diversity": rating},
            "alpha": agreement(within),
        }

    systems = {name: system(own) for name, own in by_system(rows, columns, design["systems"]).items()}
    comparisons = compare_judgments(rows, [quality, diversity], design["systems"], rule)
    estimates = {
        name: Estimate(own["n"], own["quality"], own["quality_interval"]) for name, own in systems.items()
    }
    return {
        "n": rows["stimulus"].nunique(),
        "ranking": rank(estimates, comparisons, quality),
        "systems": systems,
        "comparisons": comparisons,
        "alpha": agreement(once(coded(rows, columns))),
        "correlations": correlations(rows, [UNAMBIGUOUS, diversity]),
    }


def _points(splits: Splits) -> pd.DataFrame:
    return pd.DataFrame(
        {"split": split, "system": system, "n": found["n"]}
        | {"quality": found["quality"], **bounds("quality", found["quality_interval"])}
        | {"quality_share": found["quality_share"]}
        | {"diversity": found["diversity"], **bounds("diversity", found["diversity_interval"])}
        for split, system, found in each_system(splits)
    )


def _notes(design: Mapping[str, Any]) -> list[str]:
    return [
        f"n counts sets. Quality is how many of a set's {design['set_size']} expressions at least "
        f"{design['quorum']} of {design['judgments']} workers found unambiguous.",
        f"Diversity is the mean rating, from 1 to 5. The 95% intervals {CROWD_NOTE}.",
    ]


def _results_table(splits: Splits, design: Mapping[str, Any]) -> Table:
    shown = pd.DataFrame(
        {"Split": split, "System": system, "n": str(found["n"])}
        | {"Quality": number(found["quality"]), "Quality interval": span(*found["quality_interval"])}
        | {"As a share": percent(found["quality_share"])}
        | {"Diversity": number(found["diversity"]), "Diversity interval": span(*found["diversity_interval"])}
        for split, system, found in each_system(splits)
    )
    title = f"Human evaluation of sets on {design['dataset']}"
    return Table("results", title, _points(splits), shown, 2, _notes(design))


def _human_chart(splits: Splits, record: Record) -> figures.Chart:
    return figures.tradeoff(
        _points(splits).merge(record.stimuli[["system", "decoder"]].drop_duplicates(), on="system"),
        name="quality_diversity",
        title="Quality against diversity, as workers judged them",
        quality_label=f"Unambiguous expressions, of {record.design['set_size']}",
        diversity_label="Diversity rating, 1 to 5",
        notes=_notes(record.design),
    )


def _automatic_chart(record: Record) -> figures.Chart | None:
    scored = record.stimuli.dropna(subset="cider")
    if scored.empty:
        return None
    points = pd.DataFrame(
        {"split": split, "system": system, "decoder": decoder, "n": len(sets)}
        | _mean_score("quality", sets, "cider")
        | _mean_score("diversity", sets, "self_cider")
        for (split, system, decoder), sets in scored.groupby(["split", "system", "decoder"], sort=False)
    )
    return figures.tradeoff(
        points,
        name="quality_diversity_automatic",
        title="Quality against diversity, by automatic scores",
        quality_label="Mean CIDEr-D",
        diversity_label="Self-CIDEr",
        notes=[
            "All of the study's sets, with 95% intervals that allow for the draw of pictures.",
            "Frequencies come from the whole split.",
        ],
    )


def _mean_score(name: str, sets: pd.DataFrame, score: str) -> dict[str, float]:
    """No worker is involved and CIDEr is skewed, so the interval is that of `refstudy score`."""
    found = estimate(averaged(sets[score].to_numpy(dtype=float)), sets["image_id"])
    return {name: found.value, **bounds(name, found.interval_within(*metric_named(score).range))}
