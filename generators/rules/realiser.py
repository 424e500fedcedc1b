"""From properties to an English noun phrase."""

from generators.rules.geometry import ORDINALS
from generators.rules.scenes import Properties

BEFORE_NOUN = ("leftmost", "rightmost", "topmost", "lowest")
AFTER_NOUN = {
    "left": "on the left",
    "right": "on the right",
    "top": "at the top",
    "bottom": "at the bottom",
    "middle": "in the middle",
    "front": "in front",
    "back": "at the back",
}
DRESSED = frozenset({"person", "man", "woman", "guy", "lady", "boy", "girl", "child", "kid", "player"})
"""Their colour is that of their clothes: "the person in white", never "the white person"."""


def realise(properties: Properties) -> str:
    """Words `type`, `colour`, `size`, `location` and `landmark`; `noun`, if given, stands for the type.

    `place_word`, if given, stands before the noun for the location: "the left car".
    """
    noun = properties.get("noun", properties["type"])
    colour, location = properties.get("colour", ""), properties.get("location", "")
    rank, _, rest = location.partition(" ")
    # "The right large car" is no English.
    if "place_word" in properties and "size" not in properties:
        rank, rest = properties["place_word"], ""
    elif rank not in (*ORDINALS, *BEFORE_NOUN):
        rank, rest = "", AFTER_NOUN.get(location, location)
    dressed = colour and not DRESSED.isdisjoint({noun.lower(), properties["type"].lower()})
    head = [noun, "in", colour] if dressed else [colour, noun]
    words = ["the", rank, properties.get("size"), *head, rest, properties.get("landmark")]
    return " ".join(filter(None, words))
