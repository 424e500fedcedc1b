"""What an erasure must not leave for later: old zips, models' words, and work on erased texts."""

import json

import pytest

from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import store_outputs
from evalsite.game.progress import tallies_of
from evalsite.jobs import transfers
from evalsite.jobs.models import TrainedModel
from evalsite.studies.models import Answer, Stimulus
from generators.errors import GeneratorError
from generators.vocabulary import Vocabulary
from tests import crowd
from tests.judgments.files import run
from tests.withdrawals.steps import WORD, leave, play

pytestmark = pytest.mark.usefixtures("data_only")
STUDY = {"dataset": "said", "systems": ["human"], "targets": 8, "targets_per_picture": 2}
STUDY |= {"judgments": 1, "quorum": 1}


@pytest.fixture
def leaver(room):
    return play(room(expressions=1, targets=8))


def report(name):
    return json.loads(run("report", name, "--format=json"))


def test_zips_that_an_earlier_release_packed_are_removed(home, leaver):
    old, other = transfers.place("export-1.zip"), transfers.place("dataset-2.zip")
    other.touch()
    for clear in (transfers.sweep, lambda: leave(leaver)):
        old.write_text(WORD)
        clear()
        assert list(transfers.place().iterdir()) == [other]


def test_a_model_loses_whole_words_and_only_the_outputs_that_have_them(home, room, monkeypatch):
    monkeypatch.setattr("tests.withdrawals.steps.WORD", "lock")
    leaver = play(room(expressions=1, targets=8))
    said = Dataset.objects.get(name="said")
    model = TrainedModel.objects.create(dataset=said, name="m", key="k", settings={}, train_split="testA")
    model.folder.mkdir(parents=True)
    (model.folder / "model.json").write_text(json.dumps({"words": ["block", "lock"]}))
    ids, origin = said.targets.values_list("source_id", flat=True), {"model": "m", "trained_on": "said"}
    store_outputs(said, "m", dict.fromkeys(ids, ("lock block",)), origin=origin)
    crowd.opened(**STUDY | {"systems": ["m"]})
    store_outputs(said, "m", dict.fromkeys(ids, ("lock", "block")), replace=True)
    leave(leaver)
    assert json.loads((model.folder / "model.json").read_text())["words"] == ["block", "[erased]"]
    assert list(said.systems.get().expressions.values_list("text", flat=True)) == ["block"] * 8
    assert list(Stimulus.objects.values_list("texts", flat=True)) == [["[erased]"]] * 8


def test_a_worker_is_not_asked_to_rate_a_text_that_was_erased_after_their_box(leaver):
    study = crowd.opened(**STUDY)
    worker = crowd.Participant(study)
    while WORD not in worker.stimulus.texts[0]:
        worker.judge()
        worker = crowd.Participant(study) if worker.step["kind"] == "done" else worker
    stimulus = worker.stimulus
    worker.send({"box": stimulus.target.box})
    assert worker.step["kind"] == "rate"
    leave(leaver)

    def judge(each):
        assert not each.stimulus.erased
        each.judge()

    worker.refresh()
    assert worker.finish(judge).step["code"]
    assert Answer.objects.filter(trial__stimulus=stimulus).count() == 1
    crowd.fill(study, judge)
    assert [each[:7] for each in report("pilot")["warnings"]] == ["ERASED:"]


def test_a_game_that_played_erased_texts_can_still_be_completed(leaver, room):
    table = room(name="replay", dataset="said", systems=["human"], expressions=0, judgments=1)
    early = table.join()
    while not table.game.rounds.filter(outcome="success", phrase__text__contains=WORD).exists():
        early.alone().find()
    leave(leaver)
    table.join().play_alone()
    assert "Clicks on systems' expressions: 4 of 4" in run("game", "status", "replay")
    assert tallies_of([table.game])[table.game.pk].items() >= {("judgments", 4), ("judgments_wanted", 4)}
    found = report("replay")
    assert [each[:7] for each in found["warnings"]] == ["ERASED:"]
    assert (found["left_out"]["targets_not_fully_judged"], found["left_out"]["erased_targets"]) == (0, 3)


def test_a_model_with_no_word_left_is_refused():
    with pytest.raises(GeneratorError, match="Every word"):
        Vocabulary(["[erased]"] * 2).erased()
