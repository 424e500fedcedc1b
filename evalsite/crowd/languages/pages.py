"""Rendering a worker's or a player's page in its design's language."""

import json
from collections.abc import Mapping
from typing import Any

from django.template.loader import render_to_string
from django.utils.functional import Promise
from django.utils.html import json_script

from evalsite.crowd.languages.wording import Wording, speaking


class _Compact(json.JSONEncoder):
    """Writes Arabic and Chinese as they are, which takes under half the bytes of their escapes."""

    def __init__(self, **_: Any) -> None:
        super().__init__(ensure_ascii=False, separators=(",", ":"))


def render_page(wording: Wording, template: str, context: Mapping[str, Any]) -> str:
    """Render a template that extends crowd/base.html, with the texts that its app's scripts need."""
    with speaking(lambda: wording):
        # As plain text, since the template escapes these itself.
        told = {key: str(each) if isinstance(each, Promise) else each for key, each in context.items()}
    if layers := wording.for_scripts(["crowd", template.partition("/")[0]]):
        told["catalogue"] = json_script(layers, "catalogue", _Compact)
    with speaking(lambda: wording, is_html=True):
        return render_to_string(template, told | {"wording": wording})
