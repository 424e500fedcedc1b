from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import template

from analysis.power.assumptions import settled_by, targets_in

register = template.Library()


@register.inclusion_tag("console/planner/card.html")
def plan_for(design: Mapping[str, Any]) -> dict[str, Any]:
    from analysis.power import sentences
    from analysis.power.outlook import outlook

    if not design or not (found := outlook(design)):
        return {}
    assumed, size, needed = found
    return {
        "gap": sentences.the_gap(assumed),
        "wanted": sentences.stated(assumed.power),
        "size": size and sentences.targets_of(assumed, size.targets),
        "power": size and sentences.chance(size.power),
        "smallest": size and sentences.points(assumed, size.smallest_gap).capitalize(),
        "too_small": size and size.power < assumed.power,
        "needed": sentences.count(needed),
        "splits": assumed.splits,
        "query": urlencode(settled_by(design) | {"targets": targets_in(design) or ""}),
    }
