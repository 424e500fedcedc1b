"""Both papers' rehearsals on real data, through the real commands, from an empty home."""

import json
import subprocess

import pytest

from tests.analysis.formats.test_latex import needs_tex

pytestmark = [pytest.mark.realdata, pytest.mark.timeout(1200), needs_tex]

EXPECTED = {
    "panagiaris": (
        [*(f"table{number}" for number in range(1, 6)), "objectives"],
        [f"figure{number}" for number in (4, 6, 7, 9, 10, 11, 12)],
        ["locate", "sets"],
        ["1.732", "0.775", "published", "SCST, 5 samples"],
    ),
    "kazemzadeh": (
        ["dice", "scores"],
        ["people_words", "people_size_by_area", "people_positions", "speakers_attributes"],
        ["game"],
        ["82.7%", "published", "type only (baseline)"],
    ),
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def jobs(site):
    return site.query("SELECT id, state, attempt FROM jobs_job ORDER BY id")


@pytest.mark.parametrize("paper", EXPECTED)
def test_a_rehearsal_makes_everything_and_then_has_nothing_to_do(installation, data, tmp_path, paper):
    tables, figures, drafts, printed = EXPECTED[paper]
    site, real, file, out = installation, data / "refcoco-real", tmp_path / "tiny.toml", tmp_path / "out"
    site.run(
        "import_dataset", "refcoco", real / "refcoco", "--images", real / "images/mscoco/images/train2014"
    )
    file.write_text(site.run("experiment", "new", paper, "--dataset", "refcoco", "--size", "tiny").stdout)
    site.run("experiment", "run", file, "--out", out)

    files, done = contents(out), jobs(site)
    assert {state for _, state, _ in done} == {"done"}
    assert all(b"rehearsal" in files[out / "tables" / f"{name}.tex"] for name in tables)
    assert all(files[out / "figures" / f"{name}.pdf"].startswith(b"%PDF") for name in figures)
    studies = json.loads(site.run("list", "studies", "--format", "json").stdout)["studies"]
    expected = {f"{paper}-tiny-refcoco-{name}": "draft" for name in drafts}
    assert {each["name"]: each["state"] for each in studies} == expected

    again = site.run("experiment", "run", file, "--out", out)
    assert "nothing to do" in (again.stdout + again.stderr).lower()
    assert (jobs(site), contents(out)) == (done, files)

    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "experiment"]
    latex = subprocess.run(command, cwd=out, capture_output=True, text=True, errors="replace")
    assert latex.returncode == 0, latex.stdout[-2000:]
    text = " ".join(subprocess.check_output(["pdftotext", "experiment.pdf", "-"], cwd=out, text=True).split())
    assert [each for each in printed if each not in text] == []
    for name in expected:
        site.run("game" if name.endswith("game") else "study", "open", name)
