"""What the formats meant for reading do alike to a table's text."""

import re

from analysis.tables import Table

NEGATIVE = re.compile(r"(?<![^\s\[(,])-(?=\d|inf\b)")
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def one_line(text: str) -> str:
    return CONTROL.sub(lambda found: code_point(found[0]), re.sub(r"[\t\r\n]+", " ", text))


def typeset(table: Table, row: list[str]) -> list[str]:
    """Give a shown row with true minus signs in its numbers. A name such as `run -1` keeps its hyphen."""
    cells = [str(cell) for cell in row]
    return cells[: table.labels] + [NEGATIVE.sub("\N{MINUS SIGN}", cell) for cell in cells[table.labels :]]
