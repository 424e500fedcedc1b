"""Putting a design's built-in texts into its language, and freezing its catalogue at opening."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from analysis.messages import Remedy
from evalsite.crowd.design import StoredDesign
from evalsite.crowd.design_file import checked
from evalsite.crowd.languages import ENGLISH, SHIPPED, po
from evalsite.crowd.languages.wording import Wording
from evalsite.errors import InputError

D = TypeVar("D", bound=StoredDesign)
Table = dict[str, str]

NAMES = {
    "name",
    "dataset",
    "splits",
    "systems",
    "measure",
    "dropped",
    "banned",
    "catalogue",
    "frozen_catalogue",
}
"""The keys that hold no wording, whatever they say."""


def translated(design: D, former: Mapping[str, Any] | None = None) -> D:
    """Give a design with each built-in text in its language. `former` is the design that it was made from.

    A text is built-in while it is word for word ours, in English or as we translated it. A list of labels
    must be so as a whole.
    """
    keys = design.model_dump(exclude={"frozen_catalogue"})
    _require_catalogue(keys)
    wording = Wording(keys)
    sources = [*([Wording(former)] if former is not None else _recognised(design)), wording]
    if not any(each.catalogues for each in sources):
        return design
    ours = [key for key, source in po.template().items() if po.DEFAULT in source.comments]
    english: D = _revalidated(
        _replaced(design, [{each.find(key) or key: key for key in ours} for each in sources])
    )
    try:
        result: D = _replaced(english, [{key: wording.find(key) or key for key in ours}])
        return _revalidated(result)
    except InputError as error:
        raise InputError(f"With this catalogue: {error}", field="catalogue") from error


def _revalidated(design: D) -> D:
    """Apply a design's rules again, which may choose between built-in texts. What was given stays so."""
    now = checked(type(design), design.model_dump())
    return design.model_copy(update={key: value for key, value in now if value != getattr(design, key)})


def _require_catalogue(keys: Mapping[str, Any]) -> None:
    if "catalogue" in keys:
        po.require_sound(keys["catalogue"])
    elif (language := keys.get("language")) not in (None, *SHIPPED):
        how = f"Translate what `refstudy catalogue {language}` prints, and name that file as catalogue."
        raise InputError(
            f"There is no built-in catalogue for {language!r}, only for {', '.join(SHIPPED)}. ",
            Remedy(how, "Upload your own."),
            field="language",
        )


def _recognised(design: StoredDesign) -> list[Wording]:
    """Tell the language that a file was saved in, by the built-in consent or instructions that it has."""
    english = {key: type(design).model_fields[key].default for key in ("consent", "instructions")}
    changed = {text: getattr(design, key) for key, text in english.items() if getattr(design, key) != text}
    ours = (Wording({"language": each}) for each in SHIPPED if changed)
    return [each for each in ours if any(each.find(text) == now for text, now in changed.items())]


def _replaced(value: Any, tables: list[Table]) -> Any:
    """Put each text of a design, or of a part of one, through the first table that has it."""
    if isinstance(value, BaseModel):
        now = {key: _replaced(old, tables) for key, old in value if key not in NAMES}
        return value.model_copy(update={key: new for key, new in now.items() if new != getattr(value, key)})
    if isinstance(value, str):
        return _as_a_whole([value], tables)[0]
    if isinstance(value, list):
        are_labels = all(isinstance(each, str) for each in value)
        return _as_a_whole(value, tables) if are_labels else [_replaced(each, tables) for each in value]
    if isinstance(value, dict):
        return dict(zip(value, _replaced(list(value.values()), tables), strict=True))
    return value


def _as_a_whole(texts: list[str], tables: Iterable[Table]) -> list[str]:
    return next(([table[each] for each in texts] for table in tables if table.keys() >= {*texts}), texts)


def has_built_in_consent(design: StoredDesign) -> bool:
    keys, english = design.model_dump(), type(design).model_fields["consent"].default
    return keys["consent"] in (english, Wording(keys).find(english))


def with_catalogue_frozen(design: Mapping[str, Any]) -> dict[str, Any]:
    """Add our catalogue as it is now, so that the digest, exports and replications have it."""
    keys = {key: value for key, value in design.items() if key != "frozen_catalogue"}
    ours = po.shipped(design.get("language", ENGLISH))
    return keys | ({"frozen_catalogue": ours} if ours else {})


def notes_on(design: Mapping[str, Any]) -> list[str]:
    """Say what the researcher's catalogue lacks, and what it has in vain."""
    if "catalogue" not in design:
        return []
    wording, notes = Wording(design), []
    lacking = [key for key in po.template() if not any(key in each["texts"] for each in wording.catalogues)]
    if lacking and wording.language != ENGLISH:
        notes.append(
            f"The catalogue lacks {len(lacking):,} of the {len(po.template()):,} texts of all tasks and the "
            f"game, such as {po.quoted(lacking[0])}. Those are shown in English."
        )
    if unknown := [key for key in design["catalogue"]["texts"] if key not in po.template()]:
        notes.append(
            f"The catalogue has texts that are not Refstudy's, such as {po.quoted(unknown[0])}: "
            f"{len(unknown):,} in all. A msgid must stay word for word as it was."
        )
    return notes
