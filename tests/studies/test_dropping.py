import io

import pytest
from django.core.management import call_command
from django.db.models import Value
from django.db.models.functions import Concat
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.corpus.models import Reference
from evalsite.crowd.design_file import file_text, keys_in
from evalsite.crowd.offensive import offensive_in
from evalsite.errors import InputError
from evalsite.game import draw as game_planning
from evalsite.game.design import GameDesign
from evalsite.game.kind import GAME
from evalsite.studies.kind import STUDY
from tests import crowd

TEXTS = st.text(st.sampled_from("a\"'\\\r\n\t é\x7f\x01#=😀"), max_size=8).map(lambda text: f"a{text}")


@pytest.fixture
def blocks(db, tmp_path):
    crowd.import_blocks(tmp_path)


def drawn(**keys):
    return [each.target.ref_id for each in STUDY.plan(crowd.design(targets_per_picture=2, **keys)).drawn]


def game(**keys):
    return GAME.plan(GameDesign(name="g", dataset="blocks", **keys))


@settings(max_examples=30)
@given(TEXTS, TEXTS, st.lists(TEXTS | st.integers(0, 9), max_size=3), st.floats(0.001, 1), st.integers())
def test_a_written_file_is_read_back_as_the_same_design(consent, label, dropped, share, seed):
    keys = {"consent": consent, "dropped": dropped, "seed": seed}
    questions = [{"name": "q", "text": label, "scale": [label, "z"]}]
    for design in (
        crowd.design(iou=share, questions=questions, **keys),
        crowd.design(task="rate-set", diversity_question=label, **keys),
        GameDesign(name="g", dataset=label, banned=["refcoco+", label], smallest=share, **keys),
    ):
        assert type(design).model_validate(keys_in(file_text(design).encode())) == design


def test_whole_words_are_flagged_and_innocent_ones_that_hold_them_are_not():
    assert offensive_in("glass of grass by the title", "Dickens, hello") == []
    assert offensive_in("zebra ASS", "that's bullshit") == ["ass", "bullshit"]


def test_the_next_in_the_draw_replaces_a_dropped_target(blocks):
    first, *others = drawn(targets=5)
    assert drawn(dropped=[first]) == others
    first, *others = [each.name for each in game(targets=5).drawn]
    assert [each.name for each in game(targets=4, dropped=[first]).drawn] == others
    with pytest.raises(InputError, match=r"dropped: there is no target .* '999'"):
        drawn(dropped=[999])


def test_drops_are_frozen_and_counted_and_none_leave_no_key(blocks):
    assert "dropped" not in crowd.opened(dropped=[]).design
    study = crowd.opened(name="other", dropped=drawn()[:2], practice=1, checks=1)
    assert not study.targets.filter(source__source_id__in=study.design["dropped"]).exists()
    assert "Targets dropped by the researcher before opening, for every system: 2." in study.notes


def test_flagged_references_are_warned_of_and_never_practice_checks_or_warm_ups(blocks, tmp_path):
    Reference.objects.filter(text__startswith="the").update(text=Concat(Value("damn "), "text"))
    played = game(targets=4, practice=2, checks=2)
    texts = [text for each in STUDY.plan(crowd.design(practice=2, checks=2)).known for text in each.texts]
    texts += [each[-1] for each in game_planning.known_of(played) + game_planning.warm_ups_of(played)]
    assert len(texts) > 10
    assert not any("damn" in text for text in texts)

    Reference.objects.update(text="damn")
    (tmp_path / "s.toml").write_text(file_text(crowd.design(systems=["human"], batch=4)))
    call_command("study", "create", str(tmp_path / "s.toml"), stdout=(printed := io.StringIO()))
    assert "may be offensive: 4." in printed.getvalue()
