"""A catalogue of translations as a design stores it, and what makes a translation unfit for use."""

import gettext
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, with_config
from typing_extensions import TypedDict

from analysis.messages import Remedy
from evalsite.crowd.design import InvalidKey, Text

CONTEXT = "\x04"
"""What gettext puts between a text's context and the text."""
PLACEHOLDER = re.compile(r"%%|%\(\w+\)[sd]")
TAG = re.compile(r"</?[a-z][^<>]*>")
_CODE = re.compile(r"[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-[0-9]{3})?")
_PERIOD = 100


@lru_cache(maxsize=100)
def forms_of(rule: str) -> tuple[int, ...]:
    """Give the plural form of each number up to 199. Larger ones go by their last two digits."""
    try:
        return tuple(map(gettext.c2py(rule), range(2 * _PERIOD)))
    except (ValueError, ArithmeticError, SyntaxError) as error:
        raise ValueError(f"{rule[:80]!r} is no rule for plural forms") from error


def form_of(rule: str, count: float) -> int:
    whole = abs(int(count))
    return forms_of(rule)[min(whole, _PERIOD + whole % _PERIOD)]


def _is_a_rule(rule: str) -> str:
    if not set(forms_of(rule)) <= set(range(10)):
        raise ValueError(f"the rule {rule[:80]!r} must give plural forms from 0 to 9")
    return rule


@with_config(ConfigDict(extra="forbid", strict=True))
class Catalogue(TypedDict):
    plural: Annotated[Text, AfterValidator(_is_a_rule)]
    """The `plural=` of gettext's Plural-Forms."""
    texts: dict[Text, Text | list[Text]]
    """By the English text: its translation, or one for each plural form."""


def checked_code(code: str) -> str:
    if not _CODE.fullmatch(code):
        raise ValueError(f"{code[:40]!r} is no language code, such as de, zh or pt-BR")
    return code


def _was_read(catalogue: Any) -> Any:
    if isinstance(catalogue, str):
        advice = "give the name of a .po file in a study or game file"
        raise InvalidKey(
            Remedy(advice, "leave this key out of the file, and upload the .po file in the form")
        )
    return catalogue


Language = Annotated[str, AfterValidator(checked_code)]
OptionalCatalogue = Annotated[Catalogue | None, BeforeValidator(_was_read)]


def fault_in(translation: str, sources: Sequence[str], *, is_for_one_number: bool = False) -> str | None:
    """Say what keeps a translation from standing in for its English singular and plural, if anything.

    A plural form that is for one number alone may spell that number out.
    """
    each = [set(PLACEHOLDER.findall(source)) - {"%%"} for source in sources]
    known, used = set.union(*each), set(PLACEHOLDER.findall(translation)) - {"%%"}
    if strange := sorted(used - known):
        return f"has {strange[0]}, which the English text does not have"
    if lacking := sorted(set.intersection(*each) - used - ({"%(count)s"} if is_for_one_number else set())):
        return f"lacks {lacking[0]}, which must be kept exactly as it is"
    if "%" in "".join(sources) and "%" in PLACEHOLDER.sub("", translation):
        return "has a % that begins no placeholder. Write a percent sign as %% here"
    wanted = Counter(TAG.findall(sources[-1]))
    found = Counter(tag for tag in TAG.findall(translation) if tag in wanted)
    if found != wanted:
        return f"must have {next(tag for tag in wanted if found[tag] != wanted[tag])} as often as the English"
    return None


def fault_in_entry(entry: str | list[str], sources: Sequence[str], rule: str) -> str | None:
    """Say the same of a catalogue's whole entry, with all its plural forms."""
    if len(sources) == 1:
        return fault_in(entry, sources) if isinstance(entry, str) else "has plural forms, but needs none"
    forms = Counter(forms_of(rule))
    if isinstance(entry, str) or len(entry) <= max(forms) or not all(entry):
        return f"needs all of its plural forms, msgstr[0] to msgstr[{max(forms)}]"
    faults = (fault_in(text, sources, is_for_one_number=forms[n] == 1) for n, text in enumerate(entry))
    return next(filter(None, faults), None)
