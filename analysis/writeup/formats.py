"""A write-up as Markdown and as LaTeX. Every line starts with our own words, never with a user's."""

from collections.abc import Callable
from itertools import groupby

from analysis.formats import latex_text, markdown
from analysis.writeup.document import Blank, Break, Prose, WriteUp

LATEX_USE = r"% \input this after \usepackage[T1]{fontenc}."
NUMBERED = (
    "Each numbered [Text] is in a script that pdfLaTeX cannot print. The top of this file has the originals, "
    "and a translation can take their place."
)


def to_markdown(document: WriteUp) -> str:
    return _written(document, markdown.escape, "**{}**", "## {}", "### {}")


def to_latex(document: WriteUp) -> str:
    markup = (r"\textbf{{{}}}", r"\section*{{{}}}", r"\subsection*{{{}}}")
    names: dict[str, str] = {}
    body = _written(document, lambda text: latex_text.escape(latex_text.numbered(text, names)), *markup)
    comments = [latex_text.comment(name, text) for text, name in names.items()]
    return "\n".join([LATEX_USE, *comments, body, *[latex_text.escape(NUMBERED) + "\n"] * bool(names)])


def _written(document: WriteUp, escape: Callable[[str], str], bold: str, head: str, subhead: str) -> str:
    def sentence(part: str | Blank) -> str:
        return bold.format(escape(str(part))) if isinstance(part, Blank) else escape(part)

    def joined(prose: Prose) -> str:
        runs = groupby(prose, lambda part: isinstance(part, Break))
        return "\n\n".join(" ".join(map(sentence, run)) for is_break, run in runs if not is_break)

    # Either half may be copied alone, so each has the warnings.
    warnings = [bold.format(escape(warning)) for warning in document.warnings]
    blocks = [head.format("Methods (draft)"), *warnings, joined(document.methods)]
    blocks += [head.format(document.second_part), *warnings, escape(document.credit)]
    for section in document.sections:
        blocks.append(subhead.format(escape(section.title)))
        for number, question, answer in section.entries:
            blocks.append(f"{bold.format(escape(f'{number} {question}'))} {joined(answer)}")
    # Spaces let a long signature break over lines.
    blocks.append(f"Signature: {escape(document.signature.replace('|', ' | '))}")
    return "\n\n".join(blocks) + "\n"


FORMATS = {"md": to_markdown, "tex": to_latex}
