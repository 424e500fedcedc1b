"""A write-up as Markdown and as LaTeX. Every line starts with our own words, never with a user's."""

from collections.abc import Callable

from analysis.formats import latex_text, markdown
from analysis.writeup.document import Blank, Prose, WriteUp

LATEX_USE = r"% \input this after \usepackage[T1]{fontenc}."


def to_markdown(document: WriteUp) -> str:
    return _written(document, markdown.escape, "**{}**", "## {}", "### {}")


def to_latex(document: WriteUp) -> str:
    markup = (r"\textbf{{{}}}", r"\section*{{{}}}", r"\subsection*{{{}}}")
    return f"{LATEX_USE}\n{_written(document, latex_text.escape, *markup)}"


def _written(document: WriteUp, escape: Callable[[str], str], bold: str, head: str, subhead: str) -> str:
    def joined(prose: Prose) -> str:
        return " ".join(bold.format(escape(str(p))) if isinstance(p, Blank) else escape(p) for p in prose)

    # Either half may be copied alone, so each has the warnings.
    warnings = [bold.format(escape(warning)) for warning in document.warnings]
    blocks = [head.format("Methods (draft)"), *warnings, joined(document.methods)]
    blocks += [head.format("Datasheet"), *warnings, escape(document.credit)]
    for section in document.sections:
        blocks.append(subhead.format(escape(section.title)))
        for number, question, answer in section.entries:
            blocks.append(f"{bold.format(escape(f'{number} {question}'))} {joined(answer)}")
    # Spaces let a long signature break over lines.
    blocks.append(f"Signature: {escape(document.signature.replace('|', ' | '))}")
    return "\n\n".join(blocks) + "\n"


FORMATS = {"md": to_markdown, "tex": to_latex}
