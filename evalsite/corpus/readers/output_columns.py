"""Finding the other columns of an outputs table that could be the text, or that tell systems apart."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from evalsite.corpus.readers.headers import bare, plain
from evalsite.corpus.readers.tables import EMPTY, EMPTY_UNLESS_TEXT, Row, Sheet

SAID_BY_A_MODEL = re.compile(
    r"(^|_)(gen|generat\w+|pred\w*|output|answer|resp|response|reply|completion|hyp|hypothes[ie]s)s?(_|\d|$)"
)
SAID_BY_ANYONE = re.compile(
    r"(^|_)(sent|sentence|expression|refexp|text|caption|description|ref|reference|gt|gold|truth|human"
    r"|target|prompt|question|query|instruction)s?(_|\d|$)"
)
NEVER_TEXT = re.compile(
    r"(^|_)(id|split|category|class|file|filename|path|url|image|img|picture|b?box|hash|time|timestamp|date"
    r"|note|comment|tokens|reason|status|dataset|type|name|score)s?$"
)
SYSTEM = re.compile(
    r"(sys|system|model|method|decoder|decoding|run|checkpoint|ckpt|condition|speaker|generator|variant"
    r"|experiment|config|setting|approach|algorithm|strategy|temperature|epoch|m?llm|l?vlm|arch|architecture)"
    r"(name|id|type|version|path)?"
)
"""Patterns for headers, plain in the first three and bare in the last."""
WORD = re.compile(r"[^\W\d_]{2}")
PHRASE = re.compile(r"[^\W\d_],? [^\W\d_]|[\u3040-\u9fff]{3}")
"""Two words, or a run of a script that has no spaces."""
MARKS = {"", "true", "false", "yes", "no", "x"}
ROWS_LOOKED_AT = 1000


def other_texts(sheet: Sheet, taken: Collection[int], only_a_models: bool = False) -> list[str]:
    """Name the columns, apart from those taken, that could be the text by their header or their cells."""
    rows = sheet.rows[:: 1 + len(sheet.rows) // ROWS_LOOKED_AT]
    chosen, found = _texts(rows, rows[0].columns["text"]), []
    for at, header in enumerate(sheet.header):
        name = plain(header)
        if at in taken or NEVER_TEXT.search(name) or (texts := _texts(rows, at)) == chosen:
            continue
        is_named = SAID_BY_A_MODEL.search(name) or (not only_a_models and SAID_BY_ANYONE.search(name))
        has_phrases = 5 * sum(bool(PHRASE.search(text)) for text in texts) >= max(len(texts), 1)
        if (is_named and any(map(WORD.search, texts))) or (
            has_phrases and not only_a_models and not (_names_systems(header) and _is_constant(texts))
        ):
            found.append(header)
    return found


def _texts(rows: Sequence[Row], at: int) -> list[str]:
    texts = (text.strip() for row in rows for text in _strings(_cell(row, at)))
    return [text for text in texts if text not in EMPTY and text not in EMPTY_UNLESS_TEXT]


def _strings(cell: Any) -> Iterator[str]:
    return (each for each in (cell if isinstance(cell, list) else [cell]) if isinstance(each, str))


def _is_constant(texts: Sequence[str]) -> bool:
    return len(set(texts)) == 1


def _cell(row: Row, at: int) -> Any:
    return row.cells[at] if at < len(row.cells) and row.cells[at] is not None else ""


def system_column(
    sheet: Sheet, taken: Collection[int], rows: Sequence[Row], ids: Sequence[str]
) -> tuple[str, list[str]] | None:
    """Find a column, apart from those taken, that tells systems apart in these rows. Give its values too."""
    has_sets = len(set(ids)) < len(ids)
    for at, header in enumerate(sheet.header):
        if at not in taken and ((is_named := _names_systems(header)) or has_sets):
            values = [str(_cell(row, at)).strip() for row in rows]
            distinct = list(dict.fromkeys(values))
            if len(distinct) > 1 and (is_named or _is_crossed(ids, values, distinct)):
                return header, distinct
    return None


def _names_systems(header: str) -> bool:
    return bool(SYSTEM.fullmatch(bare(header.rpartition(".")[2])))


def _is_crossed(ids: Sequence[str], values: Sequence[str], distinct: Sequence[str]) -> bool:
    """Say whether each value has a fixed number of most targets' rows, and is neither a count nor a mark."""
    targets = len(set(ids))
    if targets < 2 or len(distinct) * targets > 2 * len(ids) or is_count(distinct):
        return False
    pairs = Counter(zip(ids, values, strict=True))
    sizes = {(value, count) for (_, value), count in pairs.items()}
    # One true row among several false ones marks the best of a set.
    if len(set(pairs.values())) > 1 and {value.casefold() for value in distinct} <= MARKS:
        return False
    return len(sizes) == len(distinct) and 4 * len(pairs) >= 3 * targets * len(distinct)


def is_count(values: Collection[str]) -> bool:
    """Say whether distinct values are the whole numbers from 0 or from 1, with no gap."""
    return any(set(values) == set(map(str, range(first, first + len(values)))) for first in (0, 1))
