import pytest

from evalsite.corpus.models import Picture, Target
from evalsite.errors import InputError
from evalsite.studies.kind import STUDY
from tests.crowd import add_system, design
from tests.samples import colour_of

pytestmark = pytest.mark.usefixtures("blocks")


def refs(plan):
    return [each.target.ref_id for each in plan.drawn]


def test_the_needs_follow_from_the_design():
    plan = STUDY.plan(design(targets=10, systems=["alpha", "beta", "human"], batch=4))
    assert (len(plan.drawn), plan.stimuli, plan.judgments, plan.workers) == (10, 30, 90, 23)


def test_every_slot_on_a_picture_needs_its_own_worker():
    plan = STUDY.plan(design(targets=10, batch=2, assignments_per_worker=100))
    assert (plan.assignments, plan.workers) == (30, 6)


def test_the_seed_alone_decides_the_draw():
    assert refs(STUDY.plan(design(seed=5))) == refs(
        STUDY.plan(design(seed=5, systems=["human"], name="other"))
    )
    assert refs(STUDY.plan(design(seed=5))) != refs(STUDY.plan(design(seed=6)))


def test_a_picture_gives_one_target_unless_asked_otherwise():
    assert len({each.target.picture for each in STUDY.plan(design(targets=12)).drawn}) == 12
    assert len(set(refs(STUDY.plan(design(targets=24, targets_per_picture=2))))) == 24


def test_a_picture_in_two_splits_is_drawn_once():
    Target.objects.filter(source_id__in=[str(ref) for ref in range(1, 24, 2)]).update(split="val")
    assert (
        len({each.target.picture for each in STUDY.plan(design(splits=["testA", "val"], targets=6)).drawn})
        == 12
    )
    with pytest.raises(InputError, match="targets = 6 or less"):
        STUDY.plan(design(splits=["testA", "val"], targets=7))


def test_human_shows_a_reference_drawn_by_seed():
    plan = STUDY.plan(design(targets=12, systems=["human"]))
    shapes = {
        text.replace(colour_of(each.target.ref_id), "*") for each in plan.drawn for (text,) in each.stimuli
    }
    assert shapes == {"* block", "the * one"}


def test_systems_that_wrote_the_same_share_a_stimulus(tmp_path):
    add_system(tmp_path, "echo", [(ref, f" that  {colour_of(ref)} thing") for ref in range(24)])
    plan = STUDY.plan(design(systems=["alpha", "beta", "echo"]))
    assert plan.stimuli == 8
    assert all(list(each.stimuli.values()) == [["alpha", "echo"], ["beta"]] for each in plan.drawn)


def test_targets_that_cannot_be_used_are_counted(tmp_path):
    add_system(tmp_path, "partial", [(ref, "" if ref == 2 else "it") for ref in range(0, 10, 2)])
    Picture.objects.filter(source_id="1000").update(file="")
    plan = STUDY.plan(design(systems=["alpha", "partial"], batch=4))
    assert sorted(refs(plan)) == ["2", "4", "6", "8"]
    assert plan.notes == [
        "testA: drawn from 4 of 24 targets; 2 have no picture, 18 have no expression from 'partial'.",
        "'partial' has 1 empty expressions, which are shown and judged as such.",
    ]


def test_the_default_batch_shrinks_to_a_small_study():
    assert STUDY.plan(design(targets=5)).design.batch == 5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"targets": 13}, "Set targets = 12 or less, or targets_per_picture = 2"),
        ({"targets": 25}, r"testA has 24 in 12 pictures. Set targets = 12 or less\.$"),
        ({"batch": 5}, "Set batch = 4 or less"),
        ({"dataset": "refcoco"}, "no dataset 'refcoco'. Choose from: blocks"),
        ({"splits": ["testa"]}, "no split 'testa' in blocks. Choose from: testA"),
        ({"systems": ["gamma"]}, "no system 'gamma' in blocks. Choose from: alpha, beta, human"),
    ],
)
def test_an_impossible_design_is_refused_with_what_would_work(keys, message):
    with pytest.raises(InputError, match=message):
        STUDY.plan(design(**keys))


def test_a_dataset_without_pictures_cannot_be_shown():
    Picture.objects.update(file="")
    with pytest.raises(InputError, match="--images"):
        STUDY.plan(design())
