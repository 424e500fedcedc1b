"""The whole folder, for both kinds of study."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from django.core.management import call_command

from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import add_system, opened
from tests.samples import colour_of

FIGURES = {
    "locate": {"task_success", "ratings"},
    "rate-set": {"quality_diversity", "quality_diversity_automatic", "ratings"},
}


@pytest.mark.usefixtures("blocks")
@pytest.mark.parametrize("task", FIGURES)
def test_the_folder_is_whole_and_rebuilds_its_tables_without_django(tmp_path, task):
    for name, words in (("same", "aaaaa"), ("varied", "abcde")):
        add_system(
            tmp_path, name, [(ref, f"{colour_of(ref)} {name} {word}") for ref in range(24) for word in words]
        )
    opened(task=task, systems=["same", "varied"], targets=6)
    fill_directly("pilot")
    out = tmp_path / "out"
    call_command("export", "pilot", "--out", out, "--no-meteor")

    assert {path.name for path in (out / "figures").iterdir()} == {
        f"{name}.{kind}" for name in FIGURES[task] for kind in ("pdf", "svg", "png")
    }
    assert {path.suffix for path in (out / "tables").glob("results.*")} == {".csv", ".xlsx", ".md", ".tex"}
    signature = json.loads((out / "study.json").read_text())["signature"]
    assert all(signature in path.read_text() for path in (out / "tables").glob("*.csv"))
    texts = [path for path in out.rglob("*.*") if path.suffix in (".md", ".tex", ".json", ".csv")]
    assert [path.name for path in texts if "simulated" not in path.read_text().lower()] == []

    dictionary = pd.read_csv(out / "dictionary.csv")
    assert dictionary["meaning"].notna().all()
    for name in ("judgments.csv", "stimuli.csv", "uncounted.csv"):
        assert list(dictionary.loc[dictionary["file"] == name, "column"]) == list(pd.read_csv(out / name))

    documented = re.search(r"```python\n(.*?)```", (out / "README.md").read_text(), re.S)[1]
    program = f"import sys; sys.modules['django'] = sys.modules['sqlite3'] = None\n{documented}"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=out, text=True)
    assert printed.strip() in call_command("report", "pilot", "--all")
    assert signature in printed
