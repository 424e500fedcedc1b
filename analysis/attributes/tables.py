"""The analysis as tables."""

from typing import Any

import pandas as pd

from analysis.tables import Table, gap_span, number, p_value, percent, span

MEASURE_NAMES = {"mention": "Mention agreement", "names": "Dice on names", "values": "Dice on values"}


def _counts(column: "pd.Series[int]") -> list[str]:
    return [f"{count:,}" for count in column]


def _spans(data: pd.DataFrame, prefix: str = "", *, share: bool = True) -> list[str]:
    ends = zip(data[f"{prefix}low"], data[f"{prefix}high"], strict=True)
    return [span(low, high, share=share) for low, high in ends]


def shares(name: str, title: str, data: pd.DataFrame, labels: dict[str, str], notes: list[str]) -> Table:
    """Make a table of shares. `labels` gives a heading to each of `panel` and `level` that is in use."""
    shown = {heading: data[column] for column, heading in labels.items()} | {"System": data["system"]}
    numbers = {"Count": _counts(data["count"]), "n": _counts(data["n"])}
    numbers |= {"Share": list(map(percent, data["estimate"])), "95% interval": _spans(data)}
    if "chance" in data:
        numbers["If independent"] = list(map(percent, data["chance"]))
    plain = data.drop(columns=[column for column in ("panel", "level") if column not in labels])
    plain = plain.rename(columns={key: text.lower().replace(" ", "_") for key, text in labels.items()})
    return Table(name, title, plain, pd.DataFrame(shown).assign(**numbers), len(shown), notes)


def positions(title: str, data: pd.DataFrame, notes: list[str]) -> Table:
    shown = pd.DataFrame({"Word": data["word"], "System": data["system"], "n": _counts(data["n"])})
    for axis in "xy":
        shown[f"Mean {axis}"] = list(map(number, data[axis]))
        shown[f"95% interval of {axis}"] = _spans(data, f"{axis}_", share=False)
    return Table("positions", title, data.drop(columns="cells"), shown, 2, notes)


def dice(title: str, data: pd.DataFrame, notes: list[str]) -> Table:
    shown = {"Measure": data["measure"].map(MEASURE_NAMES), "System": data["system"], "n": _counts(data["n"])}
    shown |= {"Score": list(map(percent, data["estimate"])), "95% interval": _spans(data)}
    return Table("dice", title, data, pd.DataFrame(shown), 2, notes)


def dice_comparisons(data: pd.DataFrame) -> Table:
    shown: dict[str, Any] = {"Measure": data["measure"].map(MEASURE_NAMES), "A": data["a"], "B": data["b"]}
    shown |= {"n": _counts(data["n"]), "A - B": [number(100 * each, 1) for each in data["difference"]]}
    ends = zip(100 * data["low"], 100 * data["high"], strict=True)
    shown |= {"95% interval": [gap_span(*each, 1) for each in ends], "p": list(map(p_value, data["p_holm"]))}
    note = (
        "Differences are in points, paired by target. The t-test takes pictures as its units, and Holm's "
        "correction, of p and the interval alike, covers the pairs of one measure."
    )
    return Table("dice_comparisons", "Differences in agreement", data, pd.DataFrame(shown), 3, [note])
