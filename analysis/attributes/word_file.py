"""A word list as a TOML file."""

import hashlib
import json
import textwrap
from collections.abc import Mapping

from analysis.attributes.builtin_words import BUILT_IN, MEANINGS
from analysis.attributes.parser import split
from analysis.attributes.tagger import Tagger

HEADER = """\
# Words for `refstudy analyse --words FILE`. The built-in lists are model-labelled.
# A list that you delete stays as built in. An entry may be a phrase, and belongs to one list only.
"""


def tagger_from(keys: Mapping[str, object]) -> Tagger:
    """Make a tagger from a parsed file, or raise a ValueError that names the list and the entry."""
    if not keys:
        raise ValueError('It has no lists. Write one as: colour = ["red", "green"].')
    lists: dict[str, list[str]] = {}
    homes: dict[str, str] = {}
    for key, entries in keys.items():
        kind = key.lower().replace("color", "colour")
        if kind not in BUILT_IN:
            raise ValueError(f"There is no list {key!r}. Choose from: {', '.join(BUILT_IN)}.")
        if not isinstance(entries, list):
            raise ValueError(f'{key} must be a list, as in: {key} = ["one word", "another"].')
        for entry in entries:
            if not isinstance(entry, str) or "," in entry or not (phrase := " ".join(split(entry))):
                raise ValueError(f"In {key}, {entry!r} must be one word or phrase, in its own quotes.")
            if homes.setdefault(phrase, kind) != kind:
                raise ValueError(f"{entry!r} is in both {homes[phrase]} and {kind}. Keep one.")
        lists.setdefault(kind, []).extend(entries)
    return Tagger(lists)


def to_toml(tagger: Tagger) -> str:
    blocks = [HEADER]
    for kind, words in tagger.words.items():
        # Lines may break between entries only, so their own spaces are hidden meanwhile.
        quoted = " ".join(json.dumps(word, ensure_ascii=False).replace(" ", "\0") + "," for word in words)
        lines = textwrap.fill(
            quoted, 100, initial_indent="  ", subsequent_indent="  ", break_long_words=False
        )
        blocks.append(f"# {MEANINGS[kind]}\n{kind} = [\n{lines}\n]\n".replace("\0", " "))
    return "\n".join(blocks)


def words_digest(tagger: Tagger) -> str:
    lists = {kind: sorted(words) for kind, words in tagger.words.items()}
    return hashlib.sha256(json.dumps(lists).encode()).hexdigest()[:12]


def words_name(tagger: Tagger) -> str:
    digest = words_digest(tagger)
    return "built-in" if digest == words_digest(Tagger()) else digest
