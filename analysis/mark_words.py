"""Spotting texts that mention how a model was shown its target, which workers do not see.

The list is English and model-labelled. "The red box" can be a real object, so a match is only a flag.
"""

import re

_SHAPE = "(?:box|rectangle|square|outline|frame|border)"
_PATTERN = re.compile(
    rf"\b(?:(?:red|bounding|drawn)[ -](?:bounding |rectangular )?{_SHAPE}(?:e?[sd])?"
    r"|(?:in|inside|within|by) (?:of )?the (?:rectangle|outline)"
    r"|(?:marked|framed|boxed|enclosed|indicated|surrounded) (?:in|with|by) red"
    r"|the (?:marked|boxed|indicated|selected)|highlighted|outlined|circled"
    r"|cropped (?:image|picture|photo|region|area)|(?:the|this) (?:crop|cut-?out)(?! top))\b"
)


def mark_words_in(*texts: str) -> list[str]:
    """Give the listed phrases that the texts have, each once."""
    return list(dict.fromkeys(_PATTERN.findall("\n".join(texts).casefold())))
