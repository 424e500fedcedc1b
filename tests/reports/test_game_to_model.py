import json

import pytest
from django.core.management import call_command

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.outputs import export_outputs
from tests.players import Room, opened
from tests.samples import BOXES, write_unc


@pytest.mark.django_db(transaction=True)
def test_a_model_learns_the_words_of_players_from_a_games_export(tmp_path, monkeypatch):
    source = write_unc(tmp_path / "source", pictures=12)
    import_dataset("blocks", source / "instances.json")
    room = Room(opened(splits=[], objects="all", expressions=1), monkeypatch)
    for gamer in (room.join(), room.join(), room.join()):
        while gamer.alone().state["phase"] == "round":
            is_red = gamer.stored.target.object.box == BOXES["red"]
            gamer.say("Crimson!" if is_red else "Navy.") if gamer.role == "speaker" else gamer.find()
    monkeypatch.undo()

    call_command("export", "match", "--out", tmp_path / "out")
    imported = import_dataset("played", tmp_path / "out" / "dataset")
    assert (sum(split.references for split in imported.splits), imported.pictures_added) == (24, 12)
    tiny = "--arch lstm --features geometry --width 32 --epochs 30 --learning-rate 0.02 --average 0"
    call_command("train", "played", "m", *tiny.split())
    call_command("generate", "played", "m", "--split", "val", "--system", "ours", "--decoder", "greedy")
    said = export_outputs("played", "ours")
    colours = dict(imported.dataset.targets.values_list("source_id", "object__x"))
    assert {(colours[str(row["ref_id"])], row["sent"]) for row in said} == {(40, "crimson"), (400, "navy")}
    assert json.loads((tmp_path / "out" / "report.json").read_bytes())["collection"]["targets_complete"] == 24
