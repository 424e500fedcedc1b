import json
import shutil

import pytest
from django.core.management import call_command

from analysis.spreadsheet import read_csv
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.readers.unc import read_unc
from evalsite.errors import InputError
from evalsite.game.to_dataset import cleaned, harvest_warnings, records_of, store_harvest
from tests.reports.games import heard, said, staged
from tests.samples import write_unc

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("data_only")]


@pytest.fixture
def game(tmp_path):
    """Ref 2 has lost its references, so its object is new to the game."""
    import_dataset("blocks", write_unc(tmp_path / "source", 3)).dataset.targets.filter(source_id="2").delete()
    game = staged()
    heard(said(game, 1, "=The BLUE one!", verified=True), 1, "success")
    heard(said(game, 2, "Красный блок", verified=True), 1, "success")
    heard(said(game, 2, "thing"), 2, "timeout")
    heard(said(game, 4, "rude", verified=True, withheld=True), 2, "reported")
    return game


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("Man's left-most HAT, (red/blue).", "mans left most hat red blue"),
        ("左边的猫。", "左边的猫"),
        ("बाईं बिल्ली!", "बाईं बिल्ली"),
        ("Cafe\u0301 #2", "café 2"),
        ("<--", "<--"),
    ],
)
def test_expressions_are_cleaned_in_any_script(typed, sent):
    assert cleaned(typed) == sent


def test_the_harvest_has_verified_expressions_in_whole_scenes_and_shares_their_files(game):
    records = records_of(game)
    assert [(t.id, t.object_id, t.split, [r[1:] for r in t.references]) for t in records.targets] == [
        ("1", "5001", "testA", [("the blue one", "=The BLUE one!")]),
        ("8", "5002", "train", [("красный блок", "Красный блок")]),
    ]
    assert [each.id for each in records.objects] == ["5000", "5001", "5002", "5003"]
    stored = store_harvest(game, "crop").dataset
    files = [list(d.pictures.order_by("id").values_list("file", flat=True)) for d in (stored, game.dataset)]
    assert files[0] == files[1][:2]
    assert "no val split" in harvest_warnings(stored)[0]
    game.phrases.update(withheld=True)
    with pytest.raises(InputError, match="no verified expressions"):
        store_harvest(game, "empty")


def test_an_export_holds_every_round_and_replaces_only_itself(game, tmp_path):
    out = tmp_path / "out"
    call_command("export", "play", "--out", out)
    rounds = read_csv(out / "rounds.csv")
    assert list(rounds["outcome"]) == ["success", "success", "timeout", "reported"]
    assert list(rounds.loc[0, ["text", "listener", "author"]]) == ["=The BLUE one!", "w0001", "w0099"]
    assert b",'=The BLUE" in (out / "rounds.csv").read_bytes()
    assert not any(b"secret" in path.read_bytes() for path in out.glob("*.*"))
    assert read_unc(out / "dataset") == records_of(game)

    other = shutil.copytree(out, tmp_path / "other")
    (other / "game.json").write_text(json.dumps({"digest": "another"}))
    with pytest.raises(InputError, match="not this game's"):
        call_command("export", "play", "--out", other)
    game.phrases.update(withheld=True)
    call_command("export", "play", "--out", out)
    assert not list((out / "dataset").iterdir())
