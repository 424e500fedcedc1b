"""Finding a country among Prolific's choices, which are numbered and so can be told only by their labels."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from marketplace.errors import Refused

OTHER_NAMES = {
    "AS": ["American Samoa"],
    "BN": ["Brunei Darussalam"],
    "BQ": ["Bonaire"],
    "CD": ["Congo the Democratic Republic of the", "Democratic Republic of the Congo"],
    "CG": ["Congo", "Republic of the Congo"],
    "CV": ["Cabo Verde", "Cape Verde"],
    "CZ": ["Czechia", "Czech Republic"],
    "FK": ["Falkland Islands (Malvinas)"],
    "GB": ["United Kingdom"],
    "KP": ["North Korea", "Korea, Democratic People's Republic of"],
    "KR": ["Korea", "South Korea", "Korea, Republic of"],
    "LA": ["Lao People's Democratic Republic"],
    "MK": ["Macedonia"],
    "MM": ["Myanmar"],
    "MO": ["Macao"],
    "PS": ["Palestinian Territory"],
    "RU": ["Russian Federation"],
    "SY": ["Syrian Arab Republic"],
    "SZ": ["Eswatini", "Swaziland"],
    "TL": ["Timor-Leste"],
    "TR": ["Turkiye", "Turkey"],
    "UM": ["United States Minor Outlying Islands"],
    "VA": ["Holy See (Vatican City State)"],
    "VC": ["Saint Vincent and the Grenadines"],
    "VG": ["Virgin Islands, British", "British Virgin Islands"],
    "VI": ["Virgin Islands, U.S.", "United States Virgin Islands"],
    "VN": ["Viet Nam"],
    "WS": ["Samoa"],
}
"""Formal and former names, where the time zone database has a short or a new one."""


@cache
def country_names() -> dict[str, list[str]]:
    """By ISO 3166 code, with the time zone database's name last."""
    table = files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {code: [*OTHER_NAMES.get(code, []), name] for code, name in rows}


def choice_for(code: str, choices: Mapping[str, object]) -> str:
    """The choice whose label is one of the country's names, or else one of them with a formal ending."""
    if code not in country_names():
        raise Refused(f"{code} is not an ISO 3166 country code, such as US or GB.")
    names = set(map(_plain, country_names()[code]))
    others = {_plain(name) for key, theirs in country_names().items() if key != code for name in theirs}
    labels = {key: str(label) for key, label in choices.items() if _plain(str(label)) not in others}
    for texts in (labels, {key: re.split(r"[,(]", label)[0] for key, label in labels.items()}):
        if len(found := [key for key, text in texts.items() if _plain(text) in names]) == 1:
            return found[0]
    raise Refused(f"Prolific lists no country named {country_names()[code][-1]} ({code}).")


def _plain(name: str) -> str:
    """Without case, accents, punctuation or abbreviations."""
    letters = unicodedata.normalize("NFKD", name.replace("&", " and ")).encode("ascii", "ignore").decode()
    return "".join("saint" if word == "st" else word for word in re.findall("[a-z]+", letters.lower()))
