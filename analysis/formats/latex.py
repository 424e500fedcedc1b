"""A booktabs table to \\input into a paper.

A long table is cut into floats of a page each, because longtable neither works in two columns nor shrinks.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from analysis.formats.latex_text import comment, escape, printable, width
from analysis.formats.text import one_line, typeset
from analysis.tables import Span, Table

PREAMBLE = r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}."
CODE_POINTS = "[U+...] is the Unicode number of a character that pdfLaTeX cannot print."
STAND_INS = "Answers that pdfLaTeX cannot print are numbered in the order in which they were offered."
# Sizes in lines and characters of \small text, chosen to suit the standard article class.
PAGE_LINES = 42
NOTE_WIDTH = 80
COLUMN_WIDTH = 52
PANEL_WIDTH = 115
"""A table of grouped columns that is wider has its groups one under another, as it would shrink too far."""
LABEL_WIDTH = 30
HEADER_WIDTH = 12

Cell = list[str]
"""A cell's lines."""
Row = list[Cell]


class Block(NamedTuple):
    """One tabular, with its size in lines and characters."""

    lines: list[str]
    height: float
    width: int


def to_latex(table: Table) -> bytes:
    table, originals = _with_stand_ins(table)
    around = [table.title, *table.warnings, " ".join(_notes(table)), table.signature]
    room = PAGE_LINES - sum(len(text) // NOTE_WIDTH + 1 for text in around)
    pages: list[list[Block]] = []
    for panel in table.panels(PANEL_WIDTH):
        first, *others = _blocks(panel, room)
        if pages and sum(block.height for block in [*pages[-1], first]) <= room:
            pages[-1].append(first)
        else:
            pages.append([first])
        pages += [[block] for block in others]
    kind = "table*" if len(pages) > 1 or any(block.width > COLUMN_WIDTH for block in pages[0]) else "table"

    lines = [PREAMBLE, *originals]
    for number, page in enumerate(pages):
        lines += [rf"\begin{{{kind}}}[tp]", r"\centering", *_heading(table, continued=number > 0)]
        lines += _fitted(_stacked(page)) if page[0].lines else [r"No rows.\par"]
        lines += [*_footer(table), rf"\end{{{kind}}}"]
        # LaTeX stops with an error when too many floats are waiting for a page.
        if number % 10 == 9:
            lines.append(r"\clearpage")
    return ("\n".join(lines) + "\n").encode()


def _blocks(table: Table, room: int) -> Iterator[Block]:
    """Cut a table into tabulars of at most `room` lines, each with the header."""
    groups = [[_cells(table, row) for row in group] for group in table.groups()]
    rows = [row for group in groups for row in group]
    widths = [max(width(line) for cell in column for line in cell) for column in zip(*rows, strict=True)]
    header = [
        _wrap(name, max(HEADER_WIDTH, own), split_words=False)
        for name, own in zip(table.header, widths, strict=False)
    ]
    wide = sum(max(own, *map(width, cell)) + 2 for own, cell in zip(widths, header, strict=True))
    top = _height(header) + len(table.spans)
    for page in _pages(groups, max(room - top, 10)):
        height = top + sum(_height(row) for group in page for row in group) + len(page) / 2
        yield Block(_tabular(table, header, page) if page else [], height, wide)


def _stacked(blocks: list[Block]) -> list[str]:
    """Put tabulars one under another in a single box, so that they shrink alike."""
    if len(blocks) == 1:
        return blocks[0].lines
    lines = [line for block in blocks for line in [*block.lines, r"\\\addlinespace[2ex]"]]
    return [r"\begin{tabular}{@{}l@{}}", *lines[:-1], r"\end{tabular}"]


def _with_stand_ins(table: Table) -> tuple[Table, list[str]]:
    """Replace the cells that cannot be printed and have a stand-in, and give comments that keep them."""
    shown, comments = table.shown.copy(), dict[str, None]()
    for column, names in table.stand_ins.items():
        pairs = list(zip(shown[column], names, strict=True))
        shown[column] = [cell if printable(cell) else name for cell, name in pairs]
        comments |= {comment(name, cell): None for cell, name in pairs if not printable(cell)}
    return replace(table, shown=shown, notes=table.notes + [STAND_INS] * bool(comments)), list(comments)


def _wrap(text: str, room: int, *, split_words: bool = True) -> Cell:
    room = max(1, room * len(text) // max(1, width(text)))
    return textwrap.wrap(one_line(text), room, break_long_words=split_words) or [""]


def _cells(table: Table, row: list[str]) -> Row:
    return [
        _wrap(cell, LABEL_WIDTH) if index < table.labels else [cell]
        for index, cell in enumerate(typeset(table, row))
    ]


def _height(row: Row) -> int:
    return max(map(len, row), default=0)


def _pages(groups: list[list[Row]], room: int) -> Iterator[list[list[Row]]]:
    """Cut the rows into pages. Groups stay whole unless they are longer than a page."""
    page: list[list[Row]] = []
    used = 0.0
    for group in groups:
        if page and room - used < sum(map(_height, group)) <= room:
            yield page
            page, used = [], 0
        for index, row in enumerate(group):
            if page and used + _height(row) > room:
                yield page
                page, used = [], 0
            if index == 0 or not page:
                page.append([])
                used += 0.5 * (len(page) > 1)
            page[-1].append(row)
            used += _height(row)
    yield page


def _heading(table: Table, *, continued: bool) -> list[str]:
    label = "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", table.name)
    if continued:
        lines = [rf"\tablename~\thetable{{}} (continued): {escape(table.title)}\par"]
    else:
        lines = [rf"\caption{{{escape(table.title)}}}", rf"\label{{{label}}}"]
    warnings = [rf"\textbf{{{escape(warning)}}}\par" for warning in table.warnings]
    return [*lines, r"\small\setlength{\tabcolsep}{4pt}", *warnings, r"\smallskip"]


def _tabular(table: Table, header: Row, groups: list[list[Row]]) -> list[str]:
    aligns = ["l" if index < table.right_from else "r" for index in range(len(header))]
    lines = [rf"\begin{{tabular}}{{@{{}}{''.join(aligns)}@{{}}}}", r"\toprule"]
    lines += [*(line for spans in table.spans for line in _spanning(spans)), _line(header, aligns, "b")]
    shared = max(0, table.group_labels)
    blanks = [[""]] * shared
    for number, (first, *others) in enumerate(groups):
        starts_split = number == 0 or first[0] != groups[number - 1][0][0]
        lines += [r"\midrule" if starts_split else r"\addlinespace", _line(first, aligns, "t")]
        lines += [_line(blanks + row[shared:], aligns, "t") for row in others]
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def _spanning(spans: list[Span]) -> list[str]:
    """Give a row of headings over groups of columns, and the rules under them."""
    cells = [rf"\multicolumn{{{span.columns}}}{{c}}{{{escape(span.text)}}}" for span in spans]
    ends = zip(spans, accumulate(span.columns for span in spans), strict=True)
    rules = [rf"\cmidrule(lr){{{end - span.columns + 1}-{end}}}" for span, end in ends if span.text]
    return [" & ".join(cells) + r" \\", "".join(rules)]


def _line(row: Row, aligns: list[str], anchor: str) -> str:
    cells = []
    for cell, align in zip(row, aligns, strict=True):
        text = r"\\".join(map(escape, cell))
        stacked = rf"\begin{{tabular}}[{anchor}]{{@{{}}{align}@{{}}}}{text}\end{{tabular}}"
        cells.append(stacked if len(cell) > 1 else text)
    return " & ".join(cells) + r" \\"


def _fitted(tabular: list[str]) -> list[str]:
    shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    return [shrink, *tabular[:-1], tabular[-1] + r"}\par"]


def _notes(table: Table) -> list[str]:
    cells = map(str, [*table.shown.columns, *table.shown.to_numpy().ravel()])
    text = "".join([table.title, table.signature, *table.warnings, *table.notes, *cells])
    return table.notes if printable(text) else [*table.notes, CODE_POINTS]


def _footer(table: Table) -> list[str]:
    lines = [r"\smallskip\raggedright\footnotesize", escape(" ".join(_notes(table))) + r"\par"]
    if table.signature:
        fields = r"\textbar\allowbreak{}".join(map(escape, table.signature.split("|")))
        lines.append(rf"\scriptsize Signature: {fields}\par")
    return lines
