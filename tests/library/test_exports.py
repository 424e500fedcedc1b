"""An export of any kind opens with no home, and gives the report that its home gave."""

import json

import pytest

import refstudy
from tests.judgments.files import COLUMNS, TABLE, imported, run, written
from tests.judgments.test_choices import USUAL
from tests.reports.games import heard, player, said, staged

pytestmark = pytest.mark.usefixtures("db", "data_only")
CHOICES = """item,system_a,system_b,text_a,text_b,worker,best
007,x,=y,a b c,d,u,A
1.50,=y,x,e,f g,v,tie
3,x,=y,h,i j,u,B
"""


def read_back(name, folder):
    run("export", name, "--out", folder / "out")
    export = refstudy.read_export(folder / "out")
    assert export.report().summary == json.loads(run("report", name, "--format", "json"))
    return export


@pytest.mark.parametrize(("table", "options", "rows"), [(TABLE, COLUMNS, (9, 7)), (CHOICES, USUAL, (3, 3))])
def test_imported_judgments(tmp_path, table, options, rows):
    imported(written(tmp_path, table), options)
    export = read_back("x", tmp_path)
    assert (len(export.judgments), len(export.stimuli)) == rows
    assert repr(export) == f"<Export [IMPORTED]: x, {rows[0]} judgments>"


def test_a_game(blocks, tmp_path):
    game = staged(systems=["alpha", "beta"], judgments=1, expressions=1)
    for target in range(3):
        heard(said(game, target, "=007", "alpha"), 1, "success", seconds=1.5 + target)
        heard(said(game, target, "NA", "beta"), 2, ["miss", "timeout", ""][target])
    heard(said(game, 4, "red", verified=True), 1, "success", speaker=player(game, 99))
    heard(said(game, 0, "a warm-up", kind="filler", author=None), 3, "success")
    run("rename", "system", "blocks", "beta", "newer")
    export = read_back("play", tmp_path)
    assert export.judgments[["ref_id", "system", "text", "hit"]].to_numpy().tolist() == [
        [ref, *rest] for ref in "01" for rest in (["alpha", "=007", True], ["newer", "NA", False])
    ]
    assert (len(export.stimuli), len(export.rounds)) == (7, 8)


def test_a_game_that_nobody_has_played(blocks, tmp_path):
    staged()
    assert read_back("play", tmp_path).rounds.empty


@pytest.mark.parametrize("name", ["study.json", "import.json", "game.json"])
def test_a_folder_that_is_no_whole_export_is_refused(tmp_path, name):
    with pytest.raises(refstudy.Error, match=f"is not an export.*{name}"):
        refstudy.read_export(tmp_path)
    for content, cause in (("{}", "lacks 'format'"), ('{"format": 99, "version": "9"}', "Upgrade")):
        (tmp_path / name).write_text(content)
        with pytest.raises(refstudy.Error, match=cause):
            refstudy.read_export(tmp_path)
