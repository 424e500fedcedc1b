"""The tables and figures that are particular to a `rate-set` study."""

import pandas as pd

from analysis import figures
from analysis.scores.metric import averaged
from analysis.scores.registry import metric_named
from analysis.scores.uncertainty import estimate
from analysis.studies.common_tables import CROWD_NOTE, bounds, each_system
from analysis.studies.measures import Splits
from analysis.studies.record import Record
from analysis.tables import Table, number, percent, span
from analysis.tasks import Design


def _points(splits: Splits) -> pd.DataFrame:
    return pd.DataFrame(
        {"split": split, "system": system, "n": found["n"]}
        | {"quality": found["quality"], **bounds("quality", found["quality_interval"])}
        | {"quality_share": found["quality_share"]}
        | {"diversity": found["diversity"], **bounds("diversity", found["diversity_interval"])}
        for split, system, found in each_system(splits)
    )


def _notes(design: Design) -> list[str]:
    return [
        f"n counts sets. Quality is how many of a set's {design['set_size']} expressions at least "
        f"{design['quorum']} of {design['judgments']} workers found unambiguous.",
        f"Diversity is the mean rating, from 1 to 5. The 95% intervals {CROWD_NOTE}.",
    ]


def results_table(splits: Splits, design: Design) -> Table:
    shown = pd.DataFrame(
        {"Split": split, "System": system, "n": str(found["n"])}
        | {"Quality": number(found["quality"]), "Quality interval": span(*found["quality_interval"])}
        | {"As a share": percent(found["quality_share"])}
        | {"Diversity": number(found["diversity"]), "Diversity interval": span(*found["diversity_interval"])}
        for split, system, found in each_system(splits)
    )
    title = f"Human evaluation of sets on {design['dataset']}"
    return Table("results", title, _points(splits), shown, 2, _notes(design))


def human_chart(splits: Splits, record: Record) -> figures.Chart:
    return figures.tradeoff(
        _points(splits).merge(record.stimuli[["system", "decoder"]].drop_duplicates(), on="system"),
        name="quality_diversity",
        title="Quality against diversity, as workers judged them",
        quality_label=f"Unambiguous expressions, of {record.design['set_size']}",
        diversity_label="Diversity rating, 1 to 5",
        notes=_notes(record.design),
    )


def automatic_chart(record: Record) -> figures.Chart | None:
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
    """Average a score, with the interval of `refstudy score`: no worker is involved, and CIDEr is skewed."""
    found = estimate(averaged(sets[score].to_numpy(dtype=float)), sets["image_id"])
    return {name: found.value, **bounds(name, found.interval_within(*metric_named(score).range))}
