"""An experiment's results as one folder, with a LaTeX document that holds them all."""

from pathlib import Path

from analysis.experiments.report import ExperimentReport
from analysis.formats.latex_text import escape
from analysis.writeup.formats import FORMATS

SUMMARY, DOCUMENT, WRITE_UP = "experiment.json", "experiment.tex", "write-up"
PREAMBLE = r"""% Compile this in its own folder, with: pdflatex experiment
\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,booktabs,graphicx}
\usepackage[margin=2cm]{geometry}
\renewcommand{\topfraction}{1}
\renewcommand{\textfraction}{0}
\setlength{\emergencystretch}{3em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1.2ex}
\makeatletter
% A table is called by the name of its file, and a page of tables starts at the top.
\renewcommand{\tablename}{}
\renewcommand{\fnum@table}{\thetable}
\setlength{\@fptop}{0pt}
\setlength{\@fpsep}{4ex}
\makeatother
\newsavebox{\drawing}
\newcommand{\fitted}[1]{%
  \sbox{\drawing}{\includegraphics{#1}}%
  \ifdim\wd\drawing>\linewidth\sbox{\drawing}{\resizebox{\linewidth}{!}{\usebox{\drawing}}}\fi
  \ifdim\ht\drawing>0.93\textheight\sbox{\drawing}{\resizebox{!}{0.93\textheight}{\usebox{\drawing}}}\fi
  \usebox{\drawing}}
\begin{document}"""


def write_experiment(report: ExperimentReport, out: Path) -> list[Path]:
    """Write the summary, tables, figures, write-up and document into a new folder, and list the files."""
    out.mkdir(parents=True, exist_ok=True)
    paths = [out / SUMMARY, *report.write(out / SUMMARY, [])]
    texts = {f"{WRITE_UP}.{format}": write(report.write_up) for format, write in FORMATS.items()}
    for name, text in (texts | {DOCUMENT: document(report)}).items():
        paths.append(out / name)
        paths[-1].write_text(text, encoding="utf-8")
    return paths


def document(report: ExperimentReport) -> str:
    """Give a LaTeX document that reads the folder's other files: the write-up, then each output."""
    summary = report.summary
    lines = [PREAMBLE, rf"\begin{{center}}\LARGE {escape(summary['title'] or summary['name'])}\end{{center}}"]
    lines += [rf"\input{{{WRITE_UP}.tex}}"]
    for output in summary["outputs"].values():
        lines.append(r"\clearpage")
        for name in output["tables"]:
            lines += [rf"\renewcommand{{\thetable}}{{{escape(name)}}}", rf"\input{{tables/{name}.tex}}"]
        for name in output["figures"]:
            drawing = rf"{escape(name)}\\[1ex]\fitted{{figures/{name}.pdf}}"
            lines.append(rf"\par\bigskip\noindent\parbox{{\linewidth}}{{\centering {drawing}}}\par")
    return "\n".join([*lines, r"\end{document}"]) + "\n"
