"""Words as the Penn Treebank counts them (Marcus, Santorini and Marcinkiewicz, 1993).

The aim is the result of pycocoevalcap's tokenizer: Stanford's rules, lower case, and no loose punctuation.
Scripts without spaces have no words to find, so there each character is a token, as in sacreBLEU's Chinese.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from analysis import unspaced

NAME = "ptb-1"
"""For signatures. It must change whenever a rule does."""
CHARACTER_NAME = f"{NAME}+char"
"""The same, where some text is in a script without spaces."""
CHARACTER_NOTE = (
    "Scripts without spaces, such as Chinese, are scored by character, which is not comparable with scores "
    "by word; METEOR matches such characters only exactly, and keeps its English weights."
)

_FUSED = "cannot|gonna|wanna|gotta|lemme|gimme"
_is_plain = re.compile(rf"(?:(?!{_FUSED})[a-z0-9]++ ?+)*+").fullmatch

_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&nbsp;": " "}
_RESPELT = str.maketrans(
    {"\u2019": "'", "\xad": "", "\u2010": "-", "\u2011": "-", "€": " $ ", "£": " # ", "¢": " cents "}
    | {"½": " 1/2 ", "¼": " 1/4 ", "¾": " 3/4 ", "⅓": " 1/3 ", "⅔": " 2/3 "}
)
_BRACKETS = str.maketrans(
    {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
)

# Combining accents, and the vowel signs of Hebrew, Arabic, Indic and Thai scripts, which `\w` leaves out.
_MARK = r"[\u0300-\u036f\u0591-\u05bd\u064b-\u065e\u0900-\u0963\u0981-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e]"
# The two classes overlap, so without atomic groups a long Tamil word would take exponential time.
_LETTER = rf"(?>[^\W\d_²³¹]|{_MARK})"
_ALNUM = rf"(?>[^\W_²³¹]|{_MARK})"
_WORD = rf"{_LETTER}{_ALNUM}*(?:[.!?]{_LETTER}{_ALNUM}*)*"
_PART = rf"(?:[dol]'{_ALNUM})?{_ALNUM}+"
_CLITIC = r"'(?:[smd]|re|ve|ll)"
_ABBREVIATIONS = (
    "mr|mrs|ms|dr|drs|prof|sen|rep|lt|col|gen|gov|adm|rev|maj|sgt|cpl|pvt|capt|st|ste|ave|pres|lieut|hon|"
    "jr|sr|bros|ph\\.d|blvd|rd|esq|etc|al|seq|vs|cf|mt|ft|sq|dept|inc|co|corp|ltd|plc|rt|univ|assn|intl|"
    "tel|est|ext|bldg|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|mon|tue|tues|wed|thu|thurs|fri|"
    "calif|conn|fla|mich|va|ariz|tenn|colo|ala|ga|ky|md|minn|mo|okla|penn|wis"
)

# The longest match wins, and the first on ties. What follows a group counts towards that length, but
# only the group is taken.
_RULES = [
    re.compile(rule, re.IGNORECASE)
    for rule in (
        rf"(?=(?:{_FUSED}))(...)(?:not|na|ta|me)",
        rf"({_WORD}){_CLITIC}",
        r"([a-z]*[a-mo-z])n't",
        rf"({_CLITIC}|n't)(?![a-z])",
        rf"({_WORD})",
        rf"({_PART}(?:[-_]{_PART})*\.)[,;:]",
        rf"({_PART}(?:[-_]{_PART})*)",
        r"([a-z0-9][a-z0-9.,]*(?:-[a-z0-9]+)+)",
        r"([a-z0-9]+(?:-[a-z]+){0,2}(?:/[a-z0-9]+(?:-[a-z]+){0,2}){1,2})",
        r"([-+]?(?:\d*(?:[.:,]\d+)+|\d+))",
        r"('n'|'n(?![a-z])|'em|'till?|'cause|'[2-9]0s|'\d\d(?!\S)|ol'|c'mon|li'l|[ldj]')",
        r"(y')[a-z]",
        r"('t)(?:is|was)",
        r"((?-i:[A-HJ-XZn])'[a-z]{2,}|[a-z]+[aeiouy]'(?-i:[aeiouA-Z])[a-z]*)",
        rf"((?:{_ABBREVIATIONS})\.|[a-z](?:\.[a-z])+\.|[a-z]\.)",
        r"((?:nos?|figs?|ca|pp|op|art)\.) ?\d",
        r"((?-i:[A-Z]+(?:[+&][A-Z]+)+|[A-Z]*\$))",
        r"(</?[a-z!?][a-z0-9_:.-]*/?>)",
        r"(https?://[^\s\"<>|()]*[^\s\"<>|().!?,{}-]|[a-z0-9][\w.+-]*@\w+(?:[.-]\w+)*)",
        rf"(#{_LETTER}+|@[a-z_]\w*|c\+\+|[cf]#)",
        r"(-[lr][rsc]b-|[:;=]-[lr]rb-)",
        r"([<>]?[:;=][-o*']?(?-i:[()DPdpO\\{@|\[\]]))(?![a-z])",
        r"([?!]+|\*+|#+|@+|_+|<<|>>|-+|\.{3,}|''|.)",
    )
]
_DROPPED = re.compile(
    r"[.,:;?!'`\"«»\u2012-\u201f\u2024-\u2027\u2039\u203a\ufe00-\ufe0f\U00010000-\U0010ffff]|-{1,4}|\.+|''"
)
_NEXT = re.compile(r"\S+")
# No space follows a stop in Chinese, so a stop is loose unless it is inside 1,000, 3:00, 3.5 or an address.
_LOOSE = re.compile(r"[?!;]|(?<!\d)[,:](?!//)|,(?!\d{3}(?!\d))|:(?!\d|//)|(?<!\w)\.|\.(?!\w)")


def tokenize(text: str) -> list[str]:
    """Give the tokens that every score counts. Line breaks are spaces."""
    return spaced([text])[0].split()


def spaced(texts: Iterable[str]) -> list[str]:
    """Give each text's tokens with spaces between them. No token is a lone full stop, or holds `|||`."""
    return [text if _is_plain(text) else _respaced(text) for text in texts]


def name_for(texts: Iterable[str]) -> str:
    """Names the rules that these texts are tokenized by, for a signature."""
    return CHARACTER_NAME if unspaced.occurs_in_any(texts) else NAME


def note_for(texts: Iterable[str]) -> list[str]:
    """Gives a table's note on scoring by character, if any of these texts is scored so."""
    return [CHARACTER_NOTE] if unspaced.occurs_in_any(texts) else []


def treebank_words(text: str) -> list[str]:
    """Tokenizes by the Treebank's rules alone, which take a run of Chinese characters for one word."""
    return _by_word(_unescaped(text)).split()


@lru_cache(maxsize=1 << 16)
def _respaced(text: str) -> str:
    text = _unescaped(text)
    return _by_character(text) if unspaced.occurs_in(text) else _by_word(text)


def _unescaped(text: str) -> str:
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return text


def _by_character(text: str) -> str:
    pieces = unspaced.split(text)
    pieces[::2] = [between and _by_word(_LOOSE.sub(" ", between)) for between in pieces[::2]]
    return " ".join(piece for piece in pieces if piece and piece.isprintable())


def _by_word(text: str) -> str:
    text = text.translate(_RESPELT)
    if not text.isprintable():
        text = "".join(character if character.isprintable() else " " for character in text)
    kept = (token for token in _scan(text) if not _DROPPED.fullmatch(token))
    return " ".join(token.lower() for token in kept)


def _scan(text: str) -> Iterator[str]:
    place = 0
    while chunk := _NEXT.search(text, place):
        token = chunk[0]
        if not _is_plain(token.lower()):
            found = (match for rule in _RULES if (match := rule.match(text, chunk.start())))
            token = max(found, key=re.Match.end)[1]
        place = chunk.start() + len(token)
        yield token.translate(_BRACKETS) if len(token) == 1 or token[-1] in "()" else token
