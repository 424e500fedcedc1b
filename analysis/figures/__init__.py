"""Figures for a paper. Making a `Chart` is cheap, since matplotlib is loaded only to render one."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from analysis.figures.content import Content
from analysis.formats import html
from analysis.tables import number, percent

FORMATS = ("pdf", "svg", "png")
Scale = tuple[int, int] | None


class Chart(Content):
    def render(self, format: str) -> bytes:
        """Give the figure as a file's bytes, which are always the same for the same chart."""
        if format not in FORMATS:
            raise ValueError(f"A figure cannot be written as {format!r}. Choose from {', '.join(FORMATS)}.")
        from analysis.figures.output import render

        return render(self, format)

    def __repr__(self) -> str:
        return html.short_repr("Chart", f"{self.name}, {self.title}", self.warnings)

    def _repr_html_(self) -> str:
        """Embed the figure, whose warnings and signature are drawn within it."""
        alt = " ".join([*self.warnings, self.alt, f"Signature: {self.signature}"])
        return html.picture(self.render("png"), alt)


def write_charts(charts: Iterable[Chart], folder: Path) -> list[Path]:
    """Write each chart in every format, as `folder/NAME.EXT`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for chart in charts:
        for format in FORMATS:
            paths.append(folder / f"{chart.name}.{format}")
            paths[-1].write_bytes(chart.render(format))
    return paths


def estimates(data: pd.DataFrame, *, name: str, title: str, notes: list[str], scale: Scale = None) -> Chart:
    """Chart each split and system's n, estimate, low and high. Without a `scale`, they are shares."""
    values = [
        f"{row['system']} on {row['split']}: {estimate_text(row['estimate'], scale)}."
        for row in data.to_dict("records")
    ]
    alt = " ".join([f"{title} of each system, as points with intervals.", *values])
    return Chart(name, title, data, notes, alt=alt, kind="points", options={"scale": scale})


def estimate_text(value: float, scale: Scale) -> str:
    return "no data" if pd.isna(value) else number(value) if scale else percent(value)


def likert(data: pd.DataFrame, *, notes: list[str]) -> Chart:
    """Chart ratings, from split, question, system, value, label, count and better (as in a study file).

    `data` holds every point of each scale in ascending order, chosen or not.
    """
    questions = "; ".join(map(str, data["question"].unique())) if len(data) else "none yet"
    alt = f"Stacked bars of the share of each answer, for each system. Questions: {questions}."
    return Chart("ratings", "Ratings", data, notes, alt=alt, kind="ratings")


def tradeoff(
    data: pd.DataFrame, *, name: str, title: str, quality_label: str, diversity_label: str, notes: list[str]
) -> Chart:
    """Chart quality against diversity, each with `_low` and `_high`, by split, system, decoder and n.

    `decoder` is a SPEC such as `nucleus:q=0.3`. Where it is empty, a SPEC that ends the name is used.
    """
    alt = f"{quality_label} against {diversity_label}: a point for each system, joined by decoder."
    labels = {"quality_label": quality_label, "diversity_label": diversity_label}
    return Chart(name, title, data, notes, alt=alt, kind="quality", options=labels)


def boundaries(data: pd.DataFrame, *, title: str, looks: int, unit: str, notes: list[str]) -> Chart:
    """Chart each pair's gap at each look, from split, a, b, look, difference, margin and futility_margin."""
    alt = f"{title}: each pair's gap against the boundaries. The table of looks has every number."
    return Chart("looks", title, data, notes, alt=alt, kind="looks", options={"looks": looks, "unit": unit})


def share_bars(name: str, title: str, data: pd.DataFrame, *, axis: str, notes: list[str]) -> Chart:
    """Chart shares, from panel, level, system, n, estimate, low, high and perhaps chance.

    A further column `stand_in` names the levels whose characters the font lacks.
    """
    alt = f"{title}, as bars with intervals. The table of the same title has every number."
    return Chart(name, title, data, notes, alt=alt, kind="shares", options={"axis": axis})


def heat_maps(title: str, data: pd.DataFrame, *, notes: list[str]) -> Chart:
    """Chart positions, from word, system, n, the means x and y with their _low and _high, and `cells`."""
    alt = f"{title}, as heat maps. The table of the same title has the mean positions."
    key = "Each frame is the picture. Darker cells hold more of its targets, and the cross is their mean."
    return Chart("positions", title, data, [key, *notes], alt=alt, kind="positions")
