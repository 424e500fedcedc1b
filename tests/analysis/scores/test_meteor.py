import pytest

from analysis.scores import Meteor, MeteorError, Reward, item_scores, meteor_problem
from tests.analysis.scores.java import fake_java


def test_line_breaks_pipes_and_accents_stay_with_their_own_item(meteor):
    candidates = ["left\r\nman", "man", "CAFÉ 左边", "", "右", "sofa"]
    references = [["left\u2028man"], ["red ||| man"], ["café 左边"], ["man"], ["左"], ["couch"]]
    breaks, pipes, accents, empty, other, synonym = item_scores(candidates, references, meteor=meteor)[
        "meteor"
    ]
    assert (breaks, accents, empty, other, synonym) == pytest.approx((1, 1, 0, 0, 0.8))
    assert 0 < pipes < 0.5


def test_more_text_than_a_pipe_holds_is_scored(meteor):
    texts = [f"man {number}" for number in range(2_000)]
    assert item_scores(texts, texts, meteor=meteor)["meteor"].tolist() == pytest.approx([1] * 2_000)


def test_meteor_can_be_a_reward(meteor, monkeypatch):
    monkeypatch.setattr("analysis.scores.reward.Meteor", lambda: meteor)
    found = Reward([], {"meteor": 2})([["couch", "sofa", "bus"]], [["couch"]])
    assert found[0] == pytest.approx([2, 1.6, 0])


def test_without_java_meteor_is_undefined_and_a_line_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install Java" in meteor_problem()
    assert item_scores(["man"], [["man"]], meteor=True)["meteor"].isna().all()


def test_without_the_extra_a_line_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr("analysis.scores.meteor_program.find_spec", lambda name: None)
    with pytest.raises(MeteorError, match=r"\[meteor\].*pip install pycocoevalcap"):
        Meteor()


@pytest.mark.parametrize(
    ("script", "patience", "message"),
    [("echo 'No heap' >&2; exit 1", 60, r"stopped \(No heap\)"), ("exec sleep 60", 0.1, "no answer")],
)
def test_a_dead_or_stuck_java_gives_a_message_every_time(tmp_path, monkeypatch, script, patience, message):
    fake_java(tmp_path, monkeypatch, script)
    monkeypatch.setattr("analysis.scores.meteor_program.PATIENCE", patience)
    with Meteor() as program:
        with pytest.raises(MeteorError, match=message):
            item_scores(["man " * 50_000], [["man"]], meteor=program)
        with pytest.raises(MeteorError, match="closed"):
            item_scores(["man"], [["man"]], meteor=program)
