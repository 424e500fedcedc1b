import re
from typing import Any

from django import template

register = template.Library()


@register.inclusion_tag("console/data/outcome.html")
def import_outcome(outcome: str) -> dict[str, Any]:
    """What the command prints, with its table and its warnings each set apart."""
    summary, *warnings = outcome.split("\n\nWarning: ")
    words, *table = re.split(r"\n(?=split  .*\n---)", summary, maxsplit=1)
    head, rule, *lines = table[0].split("\n") if table else ("", "")
    columns = [slice(*found.span()) for found in re.finditer("-+", rule)]
    head_cells, *rows = ([line[column].strip() for column in columns] for line in (head, *lines))
    return {"words": words, "head": head_cells, "rows": rows, "warnings": warnings}
