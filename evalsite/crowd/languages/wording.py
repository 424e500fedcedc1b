"""Making Django's gettext answer from one study's or game's catalogues, for the length of a request."""

import html
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.utils.translation import trans_real

from analysis.languages import direction_of
from evalsite.crowd.languages import ENGLISH
from evalsite.crowd.languages.catalogue import TAG, Catalogue, fault_in_entry, form_of, forms_of
from evalsite.crowd.languages.po import shipped, template

_MARKUP = re.compile(rf"({TAG.pattern}|&\w+;)")


class Wording:
    """A design's catalogues: the researcher's own, ours as it was at opening, and ours as it is now."""

    def __init__(self, design: Mapping[str, Any]) -> None:
        self.language: str = design.get("language", ENGLISH)
        found = [design.get("catalogue"), design.get("frozen_catalogue"), shipped(self.language)]
        self.catalogues: list[Catalogue] = list(filter(None, found))

    @property
    def direction(self) -> str:
        return "ltr" if self.language == ENGLISH else direction_of(self.language)

    def find(self, key: str, plural: str | None = None, count: float = 1) -> str | None:
        """Give the first translation that fits. One from another version or lab may not."""
        for each in self.catalogues:
            entry, sources = each["texts"].get(key), [key] if plural is None else [key, plural]
            if entry and not fault_in_entry(entry, sources, each["plural"]):
                return entry if isinstance(entry, str) else entry[form_of(each["plural"], count)]
        return None

    def for_scripts(self, folders: Sequence[str]) -> list[dict[str, Any]]:
        """Give crowd/js/i18n.js the texts of the scripts in these folders, and any that a plug-in may use."""
        layers, taken = [], set[str]()
        for each in self.catalogues:
            texts = {k: v for k, v in each["texts"].items() if k not in taken and _is_for_scripts(k, folders)}
            taken.update(texts)
            layers += [{"forms": "".join(map(str, forms_of(each["plural"]))), "texts": texts}] * bool(texts)
        return layers


def _is_for_scripts(key: str, folders: Sequence[str]) -> bool:
    if key not in template():
        return True
    return any(file.endswith(".js") and file.partition("/")[0] in folders for file in template()[key].files)


def _as_html(translation: str, source: str) -> str:
    """Escape a translation but for the English text's own markup, since Django's tags escape nothing."""
    own = set(_MARKUP.findall(source))
    parts = _MARKUP.split(translation if "%" in source else translation.replace("%", "%%"))
    return "".join(p if p in own else html.escape(p, quote=False).replace('"', "&quot;") for p in parts)


class _Translation:
    """What Django asks of the active translation. The wording is found only once a text needs it."""

    def __init__(self, find: Callable[[], Wording], is_html: bool) -> None:
        self.find, self.is_html = find, is_html

    @cached_property
    def wording(self) -> Wording:
        return self.find()

    def to_language(self) -> str:
        return self.wording.language

    def gettext(self, text: str) -> str:
        return self._shown(self.wording.find(text), text)

    def ngettext(self, singular: str, plural: str, count: float) -> str:
        if found := self.wording.find(singular, plural, count):
            return self._shown(found, plural)
        return singular if count == 1 else plural

    def _shown(self, found: str | None, source: str) -> str:
        return source if found is None else _as_html(found, source) if self.is_html else found


@contextmanager
def speaking(find: Callable[[], Wording], *, is_html: bool = False) -> Iterator[None]:
    """Have gettext use the wording that `find` gives. With `is_html`, it answers for templates."""
    # Django's own `override` takes only a language, whose compiled catalogue all studies would share.
    active = trans_real._active  # type: ignore[attr-defined]
    earlier, active.value = getattr(active, "value", None), _Translation(find, is_html)
    try:
        yield
    finally:
        if earlier is None:
            del active.value
        else:
            active.value = earlier
