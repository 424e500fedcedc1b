"""Collect the marked texts into the template, and bring the catalogues into line with it.

Run it as `python -m evalsite.crowd.languages.extract`.
"""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import django
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

from evalsite.config import home
from evalsite.crowd.languages import SHIPPED, po
from evalsite.crowd.languages.catalogue import CONTEXT

SITE = Path(__file__).parents[2]
FOLDERS = [SITE / "crowd", SITE / "studies", SITE / "game", SITE / "recruiting", SITE / "console/drafts"]
FOLDERS += [SITE.parent / "analysis/tasks"]
METHODS = {".py": "python", ".html": "python", ".js": "javascript"}
SHOWN = DEFAULT_KEYWORDS | {"gettext_lazy": None, "ngettext_lazy": (1, 2)}


def _marked_in(path: Path) -> Iterator[tuple[str, tuple[str, ...], list[str]]]:
    """Yield the key, the English texts and the comments of each mark in a file."""
    code = path.read_text("utf-8")
    if path.suffix == ".html":
        code = "\n".join(line.strip() for line in templatize(code).splitlines())
    if "gettext" not in code and "_(" not in code:
        return
    options: Any = {"parse_template_string": True}
    for keywords, said in ((SHOWN, []), ({"gettext_noop": None}, [po.DEFAULT] * (path.suffix == ".py"))):
        found = extract(
            METHODS[path.suffix], BytesIO(code.encode()), keywords, ["Translators:"], options, True
        )
        for _, message, comments, context in found:
            texts = (message,) if isinstance(message, str) else tuple(message)
            yield (context + CONTEXT if context else "") + texts[0], texts, [*comments, *said]


def marked() -> dict[str, po.Source]:
    sources: dict[str, po.Source] = {}
    for path in (path for each in FOLDERS for path in sorted(each.rglob("*")) if path.suffix in METHODS):
        file = path.relative_to(SITE if path.is_relative_to(SITE) else SITE.parent).as_posix()
        for key, texts, comments in _marked_in(path):
            source = sources.setdefault(key, po.Source(texts, [], []))
            if source.texts != texts:
                raise ValueError(f"{file} and {source.files[0]} give {key!r} different plurals.")
            source.files[:] = dict.fromkeys([*source.files, file])
            source.comments[:] = dict.fromkeys([*source.comments, *comments])
    return sources


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    home.is_deferred = True
    django.setup()
    sources = marked()
    po.TEMPLATE.write_text(po.po_text(None, sources), "utf-8")
    for language in SHIPPED:
        ours = po.shipped(language)
        assert ours
        (po.FOLDER / f"{language}.po").write_text(po.po_text(language, sources, notes=False), "utf-8")
        print(f"{language}.po: {len(sources.keys() - ours['texts'].keys())} of {len(sources)} to translate")


if __name__ == "__main__":
    main()
