from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import template

from analysis.planning.assumptions import settled_by, targets_in

register = template.Library()


@register.inclusion_tag("console/planner/card.html")
def plan_for(design: Mapping[str, Any]) -> dict[str, Any]:
    from analysis.planning import wording
    from analysis.planning.outlook import outlook

    if not design or not (found := outlook(design)):
        return {}
    assumed, size, needed = found
    return {
        "gap": wording.the_gap(assumed),
        "wanted": wording.stated(assumed.power),
        "size": size and wording.targets_of(assumed, size.targets),
        "power": size and wording.chance(size.power),
        "smallest": size and wording.points(assumed, size.smallest_gap).capitalize(),
        "too_small": size and size.power < assumed.power,
        "needed": wording.count(needed),
        "splits": assumed.splits,
        "query": urlencode(settled_by(design) | {"targets": targets_in(design) or ""}),
    }
