import re
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest

from analysis.formats import render
from analysis.formats.latex_text import escape, numbered, printable
from tests.analysis.formats.samples import AWKWARD, NOTE, SIGNATURE, WARNING, long_and_wide_table, table_of

needs_tex = pytest.mark.skipif(
    not all(map(shutil.which, ["pdflatex", "kpsewhich", "pdftotext"]))
    or subprocess.run(["kpsewhich", "booktabs.sty", "lmodern.sty"], capture_output=True).returncode != 0,
    reason="needs pdflatex with booktabs and lmodern, and pdftotext",
)


def compiled(folder, tables, options=""):
    """The log and the printed text of a paper that loads only what the file's first line asks for."""
    sources = [render(table, "tex").decode() for table in tables]
    packages = "".join(re.findall(r"\\usepackage\S*\}", sources[0].splitlines()[0]))
    (folder / "tables.tex").write_text("".join(sources), encoding="utf-8")
    (folder / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}{packages}\usepackage{{lmodern}}"
        r"\begin{document}Text.\input{tables}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    log = (folder / "paper.log").read_text(errors="replace")
    return log, subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder).decode()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b & c%", r"a\_b \& c\%"),
        ("\u03bb \u03a9 \u03c2", r"$\lambda$ $\Omega$ $\varsigma$"),
        ("cafe\u0301", "caf\xe9"),
        ("\u4e2d\U0001f600", "{[U+4E2D]}{[U+1F600]}"),
        ("one\n\ntwo\x00", "one two{[}U+0000{]}"),
        ("Krippendorff's", "Krippendorff's"),
    ],
)
def test_text_is_escaped(text, latex):
    assert escape(text) == latex


@needs_tex
def test_awkward_names_are_printed_as_they_were_written(tmp_path):
    characters = "".join(filter(printable, map(chr, range(32, 0x2300))))
    everything = table_of(re.findall(".{1,28}", characters), name="characters")
    empty = replace(table_of([], name="empty"), shown=pd.DataFrame())
    log, text = compiled(tmp_path, [table_of([*AWKWARD, "caf\xe9 \u4e2d"]), everything, empty])
    printed = " ".join(text.split())
    expected = [*AWKWARD, "caf\xe9 [U+4E2D]", "Unicode number", "Table 1: Results on a_b", "\u22120.33"]
    assert [each for each in [*expected, WARNING, NOTE, SIGNATURE] if each not in printed] == []
    assert "Missing character" not in log


@needs_tex
@pytest.mark.parametrize(("options", "measures"), [("", 8), ("twocolumn,11pt", 1)])
def test_a_long_and_wide_table_stays_on_its_pages_and_loses_no_row(tmp_path, options, measures):
    log, text = compiled(tmp_path, [long_and_wide_table(measures)], options)
    assert not re.findall("Overfull.*|Float too large.*", log)
    assert re.findall(r"r(\d+)x", text) == [str(index) for index in range(153 * measures)]
    assert text.count("SIMULATED") == text.count(SIGNATURE) == text.count("Table 1 (continued)") + 1


@needs_tex
def test_an_answer_in_another_script_is_numbered_and_kept_in_a_comment(tmp_path):
    table = table_of(["plain", "颜色错误", "لون" + "\n" + "خاطئ"])
    column = table.shown.columns[table.labels - 1]
    table = replace(table, stand_ins={column: ["Answer 1", "Answer 2", "Answer 3"]})
    _, text = compiled(tmp_path, [table])
    assert re.findall(r"plain|Answer \d|U\+", text) == ["plain", "Answer 2", "Answer 3"]
    assert "\n% Answer 3: لون خاطئ\n" in render(table, "tex").decode()


def test_passages_in_other_scripts_are_numbered_and_latin_words_are_left():
    names = {}
    text = numbered("“ما الخطأ؟”: 1 = 太短; 2 = 很长、“2倍”的 IP 地址 and 太短, by Nguyễn", names)
    assert text == "“[Text 1]”: 1 = [Text 2]; 2 = [Text 3] and [Text 2], by Nguyễn"
    assert list(names) == ["ما الخطأ؟", "太短", "很长、“2倍”的 IP 地址"]
