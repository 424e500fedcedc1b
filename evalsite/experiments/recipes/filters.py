"""What the recipes' templates need in order to write TOML."""

import json

from django import template

register = template.Library()


@register.filter
def toml(value: str | list[str]) -> str:
    """Quote a text or a list of texts on one line. JSON's escapes are TOML's too, but it leaves out DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
