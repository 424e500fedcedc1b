"""Laying out Overview's charts of each pair's estimate against the boundaries, from the stored looks."""

from collections import defaultdict
from typing import Any

from analysis.tasks import results_of
from evalsite.studies.models import Look, Study

Row = dict[str, Any]

HEADROOM = 1.15
"""The scale reaches this far beyond the largest estimate or boundary."""
BAR = 0.4
"""The share of a look's column that its boundaries take."""


def charts_of(study: Study, decided: list[Look]) -> list[Row]:
    """Make a chart for each pair in each split. Its places are percentages of its width and height."""
    pairs: dict[tuple[str, str, str], dict[int, Row]] = defaultdict(dict)
    for look in decided:
        for pair in look.comparisons:
            if pair["difference"] is not None:
                pairs[pair["split"], pair["a"], pair["b"]][look.number] = pair
    return [_chart(study, *key, found) for key, found in pairs.items()]


def _chart(study: Study, split: str, a: str, b: str, found: dict[int, Row]) -> Row:
    task, name = results_of(study.design), next(iter(found.values()))["measure"]
    is_share = any(each.is_share for each in (*task.measures, *task.rated) if each.name == name)
    unit, keys = 100 if is_share else 1, ("difference", "margin", "futility_margin")
    values = {
        look: [None if pair.get(key) is None else unit * pair[key] for key in keys]
        for look, pair in found.items()
    }
    reach = HEADROOM * max(abs(each or 0) for row in values.values() for each in row) or 1
    tick, width = float(f"{reach / 1.6:.1g}"), 100 / study.design["looks"]
    marks = [_mark(look, width, reach, 1 if is_share else 2, *row) for look, row in values.items()]
    return {
        "title": f"{study.label(a)} minus {study.label(b)} on {split}: {name.replace('_', ' ')}, in points",
        "up": [{"y": _height(at, reach), "text": f"{at:+g}" if at else "0"} for at in (-tick, 0, tick)],
        "across": [{"x": round(width * (n + 0.5), 2), "text": n + 1} for n in range(study.design["looks"])],
        "bar": round(BAR * width, 2),
        "marks": marks,
        "line": " ".join(f"{mark['x']},{mark['y']}" for mark in marks),
        "description": " ".join(mark["words"] for mark in marks),
    }


def _mark(
    look: int, width: float, reach: float, digits: int, gap: float, margin: float | None, futile: float | None
) -> Row:
    words, zones = f"Look {look}: {gap:+.{digits}f}", []
    if margin is not None:
        words += f"; a difference beyond ±{margin:.{digits}f}"
        zones += [_zone("difference", reach, margin, reach), _zone("difference", -margin, -reach, reach)]
    if futile:
        words += f"; given up within ±{futile:.{digits}f}"
        zones.append(_zone("futility", futile, -futile, reach))
    x = width * (look - 0.5)
    place = {"x": round(x, 2), "left": round(x - BAR * width / 2, 2), "y": _height(gap, reach)}
    return place | {"text": f"{gap:+.{digits}f}", "zones": zones, "words": f"{words}."}


def _zone(outcome: str, top: float, bottom: float, reach: float) -> Row:
    return {"outcome": outcome, "y": _height(top, reach), "height": round(50 * (top - bottom) / reach, 2)}


def _height(value: float, reach: float) -> float:
    return round(50 - 50 * value / reach, 2)
