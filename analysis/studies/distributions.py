"""How often each point of each scale was chosen."""

import pandas as pd

from analysis import figures
from analysis.studies.measures import Measure, Splits
from analysis.tables import Table

NOTE = "Counts of judgments of fully judged stimuli."


def _counts(splits: Splits, measures: list[Measure]) -> pd.DataFrame:
    return pd.DataFrame(
        {"split": split, "question": measure.title, "system": system, "value": value, "label": label}
        | {"count": found["ratings"][measure.name]["counts"][str(value)], "better": measure.better}
        for split, results in splits.items()
        for measure in measures
        for system, found in results["systems"].items()
        for value, label in enumerate(measure.points, start=measure.scale[0])
    )


def distribution_chart(splits: Splits, measures: list[Measure]) -> figures.Chart:
    return figures.likert(_counts(splits, measures), notes=[NOTE])


def distribution_table(splits: Splits, measures: list[Measure]) -> Table:
    values = [
        str(value) for value in sorted({v for m in measures for v in range(m.scale[0], m.scale[1] + 1)})
    ]
    shown = [
        [split, measure.label, system, str(rating["n"]), *(str(rating["counts"].get(v, "")) for v in values)]
        for split, results in splits.items()
        for measure in measures
        for system, found in results["systems"].items()
        for rating in [found["ratings"][measure.name]]
    ]
    frame = pd.DataFrame(shown, columns=["Split", "Question", "System", "n", *values])
    notes = [NOTE, *(["No is 0 and yes is 1."] if "0" in values else [])]
    return Table("distributions", "Distribution of ratings", _counts(splits, measures), frame, 3, notes)
