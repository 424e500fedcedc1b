"""Spotting texts that a person should read before workers do.

The list is small, English and model-labelled. It flags harmless uses too, and misses whatever is hurtful
without these words.
"""

import re

STEMS = (
    *("fuck", "fck", "fuk", "shit", "bitch", "biatch", "cunt", "whore", "slut", "porn", "douche", "asshole"),
    *("nigga", "nigger", "faggot", "retard", "bastard", "dumbass", "fatass", "jackass", "damn", "dammit"),
)
"""Flagged inside longer words too."""

WORDS = (
    *("ass", "asses", "arse", "crap", "crappy", "piss", "pissed", "wtf", "stfu", "hell", "wanker", "twat"),
    *("dick", "dicks", "dickhead", "cock", "penis", "vagina", "pussy", "dildo", "boner", "milf", "horny"),
    *("tit", "tits", "titty", "titties", "boob", "boobs", "boobies", "sex", "sexy", "rape", "rapist", "pedo"),
    *("fag", "fags", "homo", "dyke", "tranny", "chink", "gook", "spic", "negro", "jap", "nazi", "midget"),
    *("idiot", "moron", "fatty", "fatso", "skank", "hooker", "crotch", "cleavage"),
    *("fat", "ugly", "stupid", "dumb"),
)

_PATTERN = re.compile(rf"[a-z]*(?:{'|'.join(STEMS)})[a-z]*|(?<![a-z])(?:{'|'.join(WORDS)})(?![a-z])")
_QUICK = re.compile("|".join(STEMS + WORDS))


def offensive_in(*texts: str) -> list[str]:
    """The listed words that the texts have, each once."""
    joined = " ".join(texts).casefold()
    return list(dict.fromkeys(_PATTERN.findall(joined))) if _QUICK.search(joined) else []
