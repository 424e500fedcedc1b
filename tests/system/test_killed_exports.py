"""Every command that writes a folder finishes when it is repeated in the folder that a kill left."""

import shutil
from pathlib import Path

import pytest
from django.core.management import call_command

from evalsite.errors import InputError
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import opened

pytestmark = pytest.mark.usefixtures("blocks", "data_only")


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def as_if_killed(monkeypatch, command, out, killed):
    """Run the command, and copy its folder as it is just before the fourth file is put in place."""
    rename, renamed = Path.replace, []

    def watched(draft, path):
        if Path(path).is_relative_to(out):
            renamed.append(path)
            if len(renamed) == 4:
                shutil.copytree(out, killed)
        return rename(draft, path)

    monkeypatch.setattr(Path, "replace", watched)
    call_command(*command, "--out", out)


def test_an_export_finishes_though_answers_came_in_between(tmp_path, monkeypatch):
    opened(targets=4)
    command, out, killed = ("export", "pilot", "--no-meteor"), tmp_path / "out", tmp_path / "killed"
    as_if_killed(monkeypatch, command, out, killed)
    fill_directly("pilot")
    call_command(*command, "--out", killed)
    assert len((killed / "judgments.csv").read_text().splitlines()) > 1
    assert files_in(killed).keys() >= files_in(out).keys()
    assert not list(killed.rglob(".refstudy-*"))

    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "README.md").write_text("mine")
    with pytest.raises(InputError, match="not this study's"):
        call_command(*command, "--out", theirs)
    assert files_in(theirs) == {Path("README.md"): b"mine"}


def test_a_datasets_export_finishes(tmp_path, monkeypatch):
    out, killed = tmp_path / "out", tmp_path / "killed"
    as_if_killed(monkeypatch, ("export_dataset", "blocks"), out, killed)
    call_command("export_dataset", "blocks", "--out", killed)
    assert files_in(killed) == files_in(out)


@pytest.mark.parametrize(
    "command", [("score", "blocks", "alpha", "--split", "testA", "--no-meteor"), ("analyse", "blocks")]
)
def test_files_that_were_cut_short_are_written_again(tmp_path, monkeypatch, command):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    call_command(*command, "--out", tmp_path / "out")
    whole = files_in(tmp_path / "out")
    for name, content in whole.items():
        (tmp_path / "out" / name).write_bytes(content[: len(content) // 2])
    call_command(*command, "--out", tmp_path / "out")
    assert files_in(tmp_path / "out") == whole
