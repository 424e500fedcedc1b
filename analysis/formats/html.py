"""Tables, figures and reports as a notebook shows them.

Styles are inline and take the page's own colours, so that they suit light and dark themes alike.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from analysis.formats.text import one_line, typeset
from analysis.tables import Span, Table

RULE = "1px solid rgba(128,128,128,.6)"
WARNING = "border-left:4px solid #d9822b;background:rgba(217,130,43,.16);padding:.4em .7em;font-weight:600"
TABLE = "border-collapse:collapse;table-layout:auto;margin:0;color:inherit;font-size:inherit"
SMALL = "font-size:.9em"
LONGEST_REPR = 300


def to_html(table: Table) -> str:
    """Show a table by itself, with its warnings first and its signature last."""
    return frame(warnings(table.warnings), table_block(table), signature(table.signature))


def short_repr(kind: str, about: str, warned: Sequence[str]) -> str:
    """Name a result in one line, with the labels of its warnings, such as SIMULATED."""
    labels = [first for each in warned if (first := each.partition(" ")[0].rstrip(":")).isupper()]
    marks = "".join(f" [{label}]" for label in dict.fromkeys(labels) if len(label) > 3)
    about = one_line(about)
    return f"<{kind}{marks}: {about[:LONGEST_REPR]}{'...' * (len(about) > LONGEST_REPR)}>"


def frame(*blocks: str) -> str:
    """Join blocks of HTML. The classes keep a notebook from reading dollar signs in them as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:64em">{"".join(blocks)}</div>'


def paragraphs(texts: Iterable[str], style: str = "") -> str:
    start = f'<p style="margin:.5em 0;text-align:left;overflow-wrap:anywhere;{style}">'
    return "".join(f"{start}{escape(one_line(text))}</p>" for text in texts if text)


def warnings(texts: Iterable[str]) -> str:
    return paragraphs(texts, WARNING)


def heading(text: str) -> str:
    return paragraphs([text], "font-weight:700;margin-top:1em")


def signature(text: str) -> str:
    return paragraphs([text and f"Signature: {text}"], "font-family:monospace;font-size:.8em")


def folded(title: str, block: str) -> str:
    return f'<details><summary style="cursor:pointer">{escape(title)}</summary>{block}</details>'


def table_block(table: Table) -> str:
    """Give a table's title, rows and notes."""
    rows = [typeset(table, row) for row in table.shown.to_numpy().tolist()]
    body = (
        grid(table.header, rows, range(table.right_from), table.spans) if rows else paragraphs(["No rows."])
    )
    return heading(table.title) + body + paragraphs([" ".join(table.notes)], SMALL)


def grid(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    words: Sequence[int],
    spans: Sequence[Sequence[Span]] = (),
) -> str:
    """Lay cells out. The columns numbered in `words` are set left, and the others right as numbers."""

    def line(tag: str, cells: Sequence[str], style: str) -> str:
        shown = (
            f'<{tag} style="padding:.25em .6em;{style};text-align:{"left" if at in words else "right"}">'
            f"{escape(one_line(str(cell)))}</{tag}>"
            for at, cell in enumerate(cells)
        )
        return f"<tr>{''.join(shown)}</tr>"

    head = "".join(f"<tr>{''.join(map(_spanning, row))}</tr>" for row in spans)
    head += line("th", header, f"border-bottom:{RULE};vertical-align:bottom")
    body = "".join(line("td", row, "white-space:nowrap") for row in rows)
    style = f"{TABLE};border-top:{RULE};border-bottom:{RULE}"
    return (
        f'<div style="overflow-x:auto"><table style="{style}">'
        f"<thead>{head}</thead><tbody>{body}</tbody></table></div>"
    )


def _spanning(span: Span) -> str:
    style = f"padding:.25em .6em;text-align:center;border-bottom:{RULE if span.text else 'none'}"
    return f'<th colspan="{span.columns}" style="{style}">{escape(one_line(span.text))}</th>'


def picture(png: bytes, alt: str) -> str:
    """Embed a figure of 300 dots to the inch, on white as it would be printed."""
    width = round(int.from_bytes(png[16:20]) * 0.45)
    return (
        f'<img src="data:image/png;base64,{b64encode(png).decode()}" alt="{escape(one_line(alt))}" '
        f'width="{width}" style="max-width:100%;height:auto;background:#fff;margin:.5em 0">'
    )
