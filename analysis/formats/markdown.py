"""A pipe table, as GitHub and Pandoc read it."""

import re

from analysis.formats.text import one_line, typeset
from analysis.tables import Table

# Square brackets are left alone unless they would make a link, so that intervals stay readable as source.
MARKUP = re.compile(r"[\\`*_<>|&~$^#@{]|(?<=\])[(\[]|(?<=-)-")


def to_markdown(table: Table) -> bytes:
    blocks = [f"### {escape(table.title)}"]
    blocks += [f"> **{escape(warning.strip())}**" for warning in table.warnings]
    blocks.append("No rows." if table.shown.empty else _grid(table))
    if table.notes:
        blocks.append(f"Notes: {escape(' '.join(table.notes))}")
    if table.signature:
        blocks.append(f"Signature: {_code(table.signature)}")
    return ("\n\n".join(blocks) + "\n").encode()


def escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", one_line(text))


def _code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, gap = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{gap}{one_line(text)}{gap}{fence}"


def _grid(table: Table) -> str:
    rows = [list(table.shown.columns), *(typeset(table, row) for row in table.shown.to_numpy().tolist())]
    columns = []
    for index, column in enumerate(zip(*rows, strict=True)):
        cells = [escape(cell) for cell in column]
        width = max(3, *map(len, cells))
        pad = str.ljust if index < table.right_from else str.rjust
        columns.append([pad(cells[0], width), pad(":", width, "-"), *(pad(c, width) for c in cells[1:])])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
