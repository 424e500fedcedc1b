"""Reading, checking and writing gettext's .po files. Babel is loaded only when one is needed."""

import re
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from evalsite.crowd.languages import SHIPPED
from evalsite.crowd.languages.catalogue import CONTEXT, Catalogue, fault_in_entry, forms_of
from evalsite.errors import InputError

FOLDER = Path(__file__).with_name("catalogues")
TEMPLATE = FOLDER / "template.pot"
DEFAULT = "A built-in text, which a design may store."
"""The template's comment on the texts that are marked with `gettext_noop`."""
LARGEST = 500_000
MOST_FAULTS = 5
HEADER = """\
# The wording of Refstudy's pages for workers and players.
# {origin}
# Keep each %(placeholder)s and <tag> as it is.
msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\\n"
"""
# Babel would take the first and the last character of any other line for its quotation marks.
_LINE = re.compile(r'(#.*|((msgctxt|msgid|msgid_plural|msgstr(\[\d\])?) +)?"([^"\\]|\\.)*")?')


class Source(NamedTuple):
    """An entry of the template."""

    texts: tuple[str, ...]
    """In English: one, or a singular and a plural."""
    files: list[str]
    comments: list[str]


def _parsed(text: str, language: str | None = None) -> tuple[Any, list[Any]]:
    """Give Babel's catalogue and every message in it, also those that repeat another."""
    from babel.messages import Catalog
    from babel.messages.pofile import PoFileError, PoFileParser

    messages = []

    class Listing(Catalog):
        def __setitem__(self, id: Any, message: Any) -> None:
            messages.append(message) if id else super().__setitem__(id, message)

    lines = re.split(r"\r\n|\r|\n", text)
    for number, line in enumerate(lines, start=1):
        if not _LINE.fullmatch(line.strip()):
            advice = 'A text stands between straight quotation marks, with \\" for one inside it.'
            raise InputError(f"Line {number} is not in the .po format. {advice}")
    parser = PoFileParser(Listing(language and language.replace("-", "_")), True, abort_invalid=True)
    try:
        parser.parse(lines)
    except PoFileError as error:
        cause = str(error).rpartition(" on ")[0].replace("num_plurals of catalog", "Plural-Forms allows")
        raise InputError(f"Line {error.lineno + 1}: {cause}.") from error
    except (ValueError, LookupError) as error:
        raise InputError(f"Its header cannot be read ({error}). Check Language and Plural-Forms.") from error
    return parser.catalog, messages


def _texts_of(message: Any) -> tuple[str, ...]:
    return tuple(message.id) if message.pluralizable else (message.id,)


def _key_of(message: Any) -> str:
    return (message.context + CONTEXT if message.context else "") + _texts_of(message)[0]


def quoted(key: str) -> str:
    text = key.rpartition(CONTEXT)[2]
    return f'"{text[:50]}{"…" * (len(text) > 50)}"'


@cache
def template() -> dict[str, Source]:
    """Give every text that is marked for translation, by its key in a catalogue."""
    return {
        _key_of(each): Source(_texts_of(each), [file for file, _ in each.locations], each.auto_comments)
        for each in _parsed(TEMPLATE.read_text("utf-8"))[1]
    }


@cache
def shipped(language: str) -> Catalogue | None:
    """Give our own catalogue for a language, if there is one."""
    if language not in SHIPPED:
        return None
    catalog, messages = _parsed((FOLDER / f"{language}.po").read_text("utf-8"))
    return {"plural": catalog.plural_expr, "texts": _translated(messages)}


def _translated(messages: list[Any]) -> dict[str, str | list[str]]:
    texts = {
        _key_of(each): [form.strip() for form in each.string] if each.pluralizable else each.string.strip()
        for each in messages
    }
    return {key: entry for key, entry in texts.items() if any(entry)}


def read_po(content: bytes, language: str) -> Catalogue:
    """Read and check a researcher's catalogue for this language. Entries that are empty are left out."""
    if len(content) > LARGEST:
        raise InputError("This is too large to be a catalogue.")
    try:
        catalog, messages = _parsed(content.decode("utf-8-sig"), language)
    except UnicodeDecodeError as error:
        raise InputError("This is not UTF-8 text. Give the .po file, saved as UTF-8.") from error
    own = str(catalog.locale_identifier or language)
    if re.split("[-_@]", own.lower())[0] != language.partition("-")[0]:
        raise InputError(f"Its header says that it is in {own!r}, but the language is {language!r}.")
    messages = [each for each in messages if _translated([each])]
    if not messages:
        raise InputError("It has no translation. Write each one as the msgstr below its msgid.")
    catalogue: Catalogue = {"plural": catalog.plural_expr, "texts": _translated(messages)}
    _require_settled(messages)
    try:
        TypeAdapter(Catalogue).validate_python(catalogue | {"texts": {}})
    except ValidationError as error:
        raise InputError(f"Plural-Forms: {error.errors()[0]['ctx']['error']}.") from error
    require_sound(catalogue, {_key_of(each): each.lineno for each in messages})
    return catalogue


def _require_settled(messages: list[Any]) -> None:
    faults, lines = [], dict[str, int]()
    for each in messages:
        it = f"Line {each.lineno}: the translation of {quoted(key := _key_of(each))}"
        if each.fuzzy:
            faults.append(f'{it} is marked as fuzzy, or "needs work". Check it, and remove the mark.')
        if (first := lines.setdefault(key, each.lineno)) != each.lineno:
            faults.append(f"{it} is also on line {first}. Keep one.")
    _refuse(faults)


def require_sound(catalogue: Catalogue, lines: Mapping[str, int] = {}) -> None:
    """Refuse a catalogue with a translation that could not be shown."""
    faults = []
    for key, entry in catalogue["texts"].items():
        if key in template() and (fault := fault_in_entry(entry, template()[key].texts, catalogue["plural"])):
            start = f"Line {lines[key]}: the" if key in lines else "The"
            faults.append(f"{start} translation of {quoted(key)} {fault}.")
    _refuse(faults)


def _refuse(faults: list[str]) -> None:
    if faults:
        more = [f"There are {len(faults):,} faults in all."] * (len(faults) > MOST_FAULTS)
        raise InputError(" ".join(faults[:MOST_FAULTS] + more), field="catalogue")


def po_text(language: str | None, sources: Mapping[str, Source] | None = None, *, notes: bool = True) -> str:
    """Write our catalogue for a language, or an empty one. `notes` say where each text is used."""
    from babel.messages import Catalog
    from babel.messages.pofile import write_po

    catalog, file = Catalog(language and language.replace("-", "_")), BytesIO()
    ours = shipped(language) if language else None
    if ours:
        forms = max(forms_of(ours["plural"])) + 1
        catalog.mime_headers = [("Plural-Forms", f"nplurals={forms}; plural={ours['plural']};")]
    for key, (texts, files, comments) in (sources or template()).items():
        entry: Any = ours["texts"].get(key, "") if ours else ""
        catalog.add(
            texts if len(texts) > 1 else texts[0],
            entry or ("",) * catalog.num_plurals if len(texts) > 1 else entry,
            [(each, 0) for each in files if notes],
            auto_comments=comments if notes else (),
            context=key.rpartition(CONTEXT)[0] or None,
        )
    write_po(file, catalog, width=110, omit_header=True, include_lineno=False)
    origin = "Model-translated, and not checked by a native speaker." if ours else "Fill in each msgstr."
    own = f'"Language: {catalog.locale_identifier}\\n"\n"Plural-Forms: {catalog.plural_forms}\\n"\n'
    return (
        HEADER.format(origin=origin) + own * bool(language) + "\n" + file.getvalue().decode().rstrip() + "\n"
    )
