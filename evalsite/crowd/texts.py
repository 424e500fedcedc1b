"""A description in the form that a worker's page shows."""

import re


def as_shown(text: str) -> str:
    """Keep a text's line breaks and tidy its other white space, so that texts that look alike are equal.

    A run of blank lines becomes one blank line.
    """
    lines = (" ".join(line.split()) for line in text.strip().splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))
