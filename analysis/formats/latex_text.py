"""Any text as LaTeX that pdflatex prints as it was written."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

from analysis.formats.text import code_point, one_line

GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
CAPITAL_GREEK = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
COMMANDS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After a row's closing \\, a bare [ or * would be read as that command's option.
    **{character: f"{{{character}}}" for character in "[]*"},
    **{
        chr(first + offset): rf"$\{name}$" if len(name) > 1 else name
        for first, names in [(0x3B1, GREEK), (0x391, CAPITAL_GREEK)]
        for offset, name in enumerate(names.split())
        if name != "-"
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "\N{EN DASH}": r"\textendash{}",
    "\N{MINUS SIGN}": "$-$",
    "\N{LESS-THAN OR EQUAL TO}": r"$\leq$",
    "\N{GREATER-THAN OR EQUAL TO}": r"$\geq$",
    "\N{NOT EQUAL TO}": r"$\neq$",
    "\N{ALMOST EQUAL TO}": r"$\approx$",
    "\N{INFINITY}": r"$\infty$",
    "\N{RIGHTWARDS ARROW}": r"$\rightarrow$",
    "\N{UPWARDS ARROW}": r"$\uparrow$",
    "\N{DOWNWARDS ARROW}": r"$\downarrow$",
}
# What LaTeX itself reads from UTF-8 in the T1 encoding: Latin letters with few gaps, and punctuation.
NATIVE = re.compile(
    r"(?![\u0126\u0127\u0138\u013f\u0140\u0149\u0166\u0167\u017f])"
    r"[ -~\xa0-\u017f\u0218-\u021b\u2014\u2018-\u201a\u201c-\u201e\u2020-\u2022\u2026\u20ac\u2122]"
)
# Pairs that a font would join into another character, such as -- into a dash.
LIGATURE = re.compile(r"([-,\u2018\u2019])(?=\1)|[!?](?=\u2018)")
APOSTROPHE = re.compile(r"(?<=[A-Za-z])\\textquotesingle\{\}(?=[a-z])")
PARTING = re.compile(r'\b[a-z]|[,;"]|(?<=[ -~])\u201c|\u201d(?=[ -~])')
"""What ends a passage in another script. A name such as IP, or a quotation within it, does not."""


def escape(text: str) -> str:
    latex = "".join(_character(character) for character in _composed(text))
    return APOSTROPHE.sub("'", LIGATURE.sub(r"\g<0>\\kern0pt{}", latex))


def comment(name: str, text: str) -> str:
    """Keep a text in the source, under the name that is printed in its place."""
    return f"% {name}: {one_line(text)}"


def numbered(text: str, names: dict[str, str]) -> str:
    """Name each passage in a script that cannot be printed, as in [Text 1], and add it to `names`."""
    text = _composed(text)
    kinds = "".join(
        "x" if _is_foreign(each) else "|" if PARTING.match(text, at) else " " for at, each in enumerate(text)
    )
    cuts = [0, *(end for passage in re.finditer("x(?:[ x]*x)?", kinds) for end in passage.span()), len(text)]
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    pieces[1::2] = [names.setdefault(each, f"[Text {len(names) + 1}]") for each in pieces[1::2]]
    return "".join(pieces)


@cache
def _is_foreign(character: str) -> bool:
    """Leave out symbols and Latin letters, as the words around one of those can still be read."""
    is_latin = unicodedata.name(character, "").startswith(("LATIN", "COMBINING"))
    return not (_known(character) or is_latin or unicodedata.category(character)[0] == "S")


def printable(text: str) -> bool:
    return all(map(_known, _composed(text)))


def width(text: str) -> int:
    """Measure a text in printed characters."""
    return sum(1 if _known(character) else len(code_point(character)) for character in _composed(text))


@cache
def _known(character: str) -> bool:
    return character in COMMANDS or bool(NATIVE.match(character))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text))


def _character(character: str) -> str:
    if character in COMMANDS:
        return COMMANDS[character]
    return character if NATIVE.match(character) else f"{{{code_point(character)}}}"
