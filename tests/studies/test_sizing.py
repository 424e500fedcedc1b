"""Studies that say what they are to detect, from the file to the console."""

import re
import tomllib

import pytest
import tomli_w
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from analysis.power.pace import seconds_for
from evalsite.console.drafts.dropping import drop
from evalsite.corpus.models import Dataset
from evalsite.crowd import lifecycle
from evalsite.errors import InputError
from evalsite.studies.kind import STUDY
from evalsite.studies.models import Study
from evalsite.studies.study_file import parse_design
from tests import crowd
from tests.console.test_designing import as_sent, preset
from tests.samples import colour_of

PICTURES = 60
KEYS = {"name": "pilot", "task": "locate", "dataset": "blocks", "splits": ["testA"]}
KEYS |= {"systems": ["alpha", "beta"], "measure": "accuracy", "judgments": 1}


@pytest.fixture
def blocks(db, tmp_path):
    crowd.import_blocks(tmp_path, PICTURES)
    return Dataset.objects.get()


def planned(**keys):
    return STUDY.plan(parse_design(KEYS | keys))


def test_a_picture_gives_a_second_target_only_when_pictures_run_short(blocks, tmp_path):
    wide, narrow = planned(detect=35), planned(detect=20, practice=2, checks=4, batch=2)
    assert (wide.design.targets_per_picture, narrow.design.targets_per_picture) == (1, 2)
    # By the normal approximation, with a variance of about 0.33 for a difference of two hits,
    # and a tenth more for sharing pictures.
    assert len(narrow.drawn) == pytest.approx(1.1 * 2.8**2 * 0.33 / 0.2**2, rel=0.15)
    assert len(narrow.known) >= 6
    assert not {each.picture for each in narrow.known} & {each.target.picture for each in narrow.drawn}
    with pytest.raises(InputError, match="leave targets_per_picture out"):
        planned(detect=20, targets_per_picture=1)


def test_the_gap_that_a_refusal_offers_can_be_drawn(blocks):
    with pytest.raises(InputError, match=r"detect = 5 needs 1,\d\d\d targets") as refusal:
        planned(detect=5, looks=5, checks=4)
    gap = float(re.search(r"set detect = ([\d.]*\d)", str(refusal.value))[1])
    assert planned(detect=gap, looks=5, checks=4).design.targets > PICTURES
    with pytest.raises(InputError, match=r"detect = .* needs"):
        planned(detect=gap - 0.2, looks=5, checks=4)


def test_identical_texts_lower_the_size_and_bound_the_gap(blocks, tmp_path):
    for name, every in (("half", 2), ("twin", 40)):
        said = ["that {} thing" if ref % every else "other {}" for ref in range(2 * PICTURES)]
        crowd.add_system(
            tmp_path, name, [(ref, text.format(colour_of(ref))) for ref, text in enumerate(said)]
        )
    assert len(planned(detect=20, systems=["alpha", "half"]).drawn) < 0.75 * len(planned(detect=20).drawn)
    with pytest.raises(InputError, match=r"same text for 97\.5% of targets"):
        planned(detect=5, systems=["alpha", "twin"])


def test_a_comparison_that_cannot_be_made_is_refused_by_its_key(blocks):
    for keys, field, said in [
        (
            {"measure": "rating"},
            "measure",
            "Choose from: task_success, accuracy, grammaticality, main_aspects",
        ),
        ({"detect": 30, "systems": ["alpha"]}, "detect", "needs two systems"),
        ({"looks": 2, "systems": ["alpha"]}, "looks", "needs two systems"),
        ({"detect": 80}, "detect", "Set it to 50 or less"),
        ({"measure": "correctness", "detect": 5}, "detect", "only 4 apart.*detect = 0.2"),
        ({"looks": 5, "targets": 15}, "looks", "looks = 3 or less, or targets = 20 or more"),
        ({"looks": 5, "measure": "correctness", "rated_share": 0.25}, "looks", "that are rated.* 80 or more"),
        ({"task": "rate-set", "rated_share": 0.5}, "rated_share", "has none"),
    ]:
        with pytest.raises(InputError, match=said) as refusal:
            planned(**keys)
        assert refusal.value.field == field
    assert {each.portion.part for each in planned(targets=40, looks=5).drawn} == {1, 2, 3, 4, 5}


def test_a_question_is_sized_on_its_own_scale_and_on_the_rated_targets(blocks):
    keys = {"measure": "correctness", "detect": 0.8, "batch": 2}
    every, half = (len(planned(**keys, rated_share=share).drawn) for share in (1, 0.5))
    assert half == pytest.approx(2 * every, rel=0.2)
    # A yes or no has half the SD of five points, and its gap is in percentage points.
    assert len(planned(measure="naturalness", detect=40, batch=2).drawn) == pytest.approx(every, rel=0.2)


def test_create_gives_the_cost_at_most_and_on_average_and_refuses_two_sizes(blocks, tmp_path):
    path = tmp_path / "study.toml"
    text = (
        'name = "p"\ntask = "locate"\ndataset = "blocks"\nsplits = ["testA"]\nsystems = ["alpha", "beta"]\n'
    )
    path.write_text(text + "judgments = 1\ndetect = 25\nlooks = 5\n")
    told = call_command("study", "create", path)
    for what in ("judgments", "distinct workers", "hours? of work", "USD"):
        most, usual = map(int, re.search(rf"(\d+) {what} \(at most, and (\d+) on average", told).groups())
        assert 0.5 * most <= usual <= most
    assert re.search(r"have 8\d% power for a gap of 25 points in accuracy", told)
    path.write_text(text + "detect = 25\ntargets = 40\n")
    with pytest.raises(InputError, match="either detect or targets"):
        call_command("study", "create", path)


@pytest.mark.parametrize("keys", [{"detect": 20, "repeated_share": 0.1}, {"detect": 30, "batch": 7}])
def test_a_draft_with_looks_is_priced_for_as_many_places_as_a_services_quote(blocks, keys):
    plan = lifecycle.save_draft(parse_design(KEYS | keys | {"looks": 5}))
    said = {what: count for count, what, _ in STUDY.outline(plan).needs}
    assert said["distinct workers"] == STUDY.need(lifecycle.open_subject("pilot")).at_most


def test_pay_allows_for_the_share_that_is_rated():
    paces = [
        seconds_for(crowd.design(**keys).model_dump())
        for keys in ({}, {"rated_share": 0.25}, {"questions": []})
    ]
    assert paces == [10 + 12, 10 + 3, 10]


def test_the_first_preset_fits_a_small_dataset_and_survives_edit_copy_file_and_drops(researcher, blocks):
    page = preset(researcher, blocks, researcher.get("/new/").context["chosen"])
    assert "too small to detect 5 points" in page.text
    assert researcher.post("/new/", as_sent(page, targets=9)).context["form"].errors.keys() == {"targets"}
    assert "on average" in researcher.post("/new/", as_sent(page, name="pilot"), follow=True).text
    stored = Study.objects.get().design
    wanted = {"measure": "accuracy", "judgments": 1, "looks": 5, "rated_share": 0.25, "checks": 4}
    assert stored.items() >= wanted.items()

    researcher.post("/studies/pilot/draft/edit/", as_sent(researcher.get("/studies/pilot/draft/edit/")))
    researcher.post("/new/", as_sent(researcher.get("/new/?copy=pilot")))
    file = researcher.get("/studies/pilot/design.toml").content
    assert "targets" not in tomllib.loads(file.decode())
    loaded = researcher.post("/new/", {"file": SimpleUploadedFile("pilot.toml", file)})
    researcher.post("/new/", as_sent(loaded, name="loaded"))
    names = ["pilot", "pilot-copy", "loaded"]
    assert [s.design for s in Study.objects.order_by("id")] == [stored | {"name": name} for name in names]

    draft = Study.objects.get(name="pilot")
    refs = [each.target.ref_id for each in lifecycle.plan_for(draft).drawn[:15]]
    assert "It is now sized to detect" in drop(draft, refs)
    opened = lifecycle.open_subject("pilot")
    assert opened.design["detect"] > stored["detect"]
    assert opened.slots.count() == 2 * opened.design["targets"]


def test_a_stored_draft_takes_more_targets_from_a_picture_after_an_edit_or_a_drop(researcher, blocks):
    def edited(**keys):
        address = "/studies/pilot/draft/edit/"
        assert researcher.post(address, as_sent(researcher.get(address), **keys)).status_code == 302
        return Study.objects.get().design

    lifecycle.save_draft(parse_design(KEYS | {"detect": 35, "judgments": 3}))
    assert edited(judgments=1)["quorum"] == 1
    assert [edited(detect=gap)["targets_per_picture"] for gap in (20, 35)] == [2, 1]

    draft = Study.objects.get()
    plan = lifecycle.plan_for(draft)
    spare = [each.ref_id for each in plan.queues[0] if each.picture not in plan.pictures]
    lifecycle.save_draft(parse_design(draft.design | {"dropped": spare}), draft)
    said = drop(Study.objects.get(), [plan.drawn[0].target.ref_id], whole_pictures=True)
    assert "up to 2 in one" in said
    assert Study.objects.get().design["detect"] == 35

    edited(targets_per_picture=5)
    assert edited()["targets_per_picture"] == 5


def test_the_first_preset_is_a_mere_trial_where_no_gap_can_be_found(researcher, db, tmp_path):
    crowd.import_blocks(tmp_path)
    page = preset(researcher, Dataset.objects.get(), "locate-cheaper")
    assert "This is only a trial" in page.text
    assert "What it needs" in researcher.post("/new/", as_sent(page), follow=True).text


def test_each_of_the_planners_two_designs_starts_as_it_was_priced(researcher, blocks):
    quote = researcher.get("/planner/", {"gap": 35, "rate": 70}).context
    for (_, address), offer in zip(quote["designs"], quote["answer"].designs, strict=True):
        page = researcher.get(address)
        hidden = dict(re.findall(r'name="(plan_\w+)" value="(.*?)"', page.text))
        form = researcher.get("/new/", hidden | {"preset": page.context["chosen"], "dataset": blocks.pk})
        saved = researcher.post("/new/", as_sent(form), follow=True).context
        keys = saved["study"].design
        assert (keys["targets"], keys.get("looks", 1)) == (offer.size.targets, offer.assumed.looks)
        assert seconds_for(keys) == pytest.approx(offer.assumed.seconds)


def test_on_typical_assumptions_the_cheaper_design_starts_with_its_gap_and_sizes_itself(researcher, blocks):
    quote = researcher.get("/planner/", {"gap": 25}).context
    page = researcher.get(quote["designs"][0][1]).context
    form = researcher.get("/new/", page["planned"] | {"preset": page["chosen"], "dataset": blocks.pk})
    keys = researcher.post("/new/", as_sent(form), follow=True).context["study"].design
    assert keys["detect"] == pytest.approx(100 * quote["answer"].designs[0].assumed.gap, abs=0.05)
    assert (keys["looks"], keys["targets_per_picture"]) == (5, 2)


def test_the_cheaper_design_starts_with_as_many_systems_as_were_planned(researcher, blocks, tmp_path):
    crowd.add_system(tmp_path, "gamma", [(ref, "that one") for ref in range(2 * PICTURES)])
    page = researcher.get(researcher.get("/planner/", {"gap": 35, "systems": 3}).context["designs"][0][1])
    form = researcher.get(
        "/new/", page.context["planned"] | {"preset": "locate-cheaper", "dataset": blocks.pk}
    )
    assert len(form.context["form"].initial["systems"]) == 3


def test_an_unknown_measure_from_a_file_or_a_plan_is_not_swapped_for_the_usual_one(researcher, blocks):
    text = tomli_w.dumps(KEYS | {"measure": "acuracy", "targets": 30})
    for page in (
        researcher.post("/new/", {"file": SimpleUploadedFile("pilot.toml", text.encode())}),
        researcher.get("/new/", {"preset": "locate", "dataset": blocks.pk, "plan_measure": "rating"}),
    ):
        assert re.search(r'<option value="(acuracy|rating)" selected', page.text)
        assert "Choose from" in researcher.post("/new/", as_sent(page)).context["form"].errors["measure"][0]
