"""Dealing by part, deciding looks and stopping, on pictures whose answers the tests choose."""

import json
from collections import Counter

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from evalsite.audit.models import Action
from evalsite.console.kinds.look_charts import charts_of
from evalsite.corpus.withdrawal import Losses
from evalsite.crowd import lifecycle
from evalsite.crowd.errors import Refusal
from evalsite.crowd.exclusions import exclude_member
from evalsite.errors import InputError
from evalsite.reports import decisions
from evalsite.studies import looks, parts, preview, protocol, races
from evalsite.studies.kind import STUDY
from evalsite.studies.models import Look, Stimulus, Study, Trial, Wave
from evalsite.studies.progress import progress_of, tallies_of
from evalsite.studies.quality import quality_of
from evalsite.studies.slot_choice import FreeSlot, deal_by_part
from evalsite.studies.status import facts_on, lines_on
from tests.crowd import RATINGS, Participant, design, knock, opened
from tests.sequential import SEQUENTIAL, alpha_pulls_ahead, alpha_wins, import_many, work_directly


@pytest.fixture
def many(db, tmp_path):
    import_many(tmp_path)


@pytest.fixture
def study(many):
    return opened(**SEQUENTIAL)


def outcomes(study):
    return list(study.looks.order_by("number").values_list("outcome", flat=True))


def parts_dealt(study, number):
    trials = Trial.objects.filter(worker__study=study, worker__number=number, stimulus__role="judged")
    return Counter(trials.values_list("stimulus__target__part", flat=True))


def fill_unseen(study, workers, monkeypatch, **how):
    """Leave the study as a server does that is killed between the last answer and the decision."""
    with monkeypatch.context() as patch:
        patch.setattr(looks, "decide_due", lambda study: None)
        for _ in range(workers):
            work_directly(study, **how)


@given(st.lists(st.integers(1, 9), min_size=2, max_size=4), st.integers(1, 8), st.integers(2, 3))
def test_hands_are_full_and_take_all_that_the_earliest_part_offers(sizes, batch, systems):
    cells = [
        (part, (part, n), s) for part, size in enumerate(sizes) for n in range(size) for s in range(systems)
    ]
    free = {FreeSlot(n, n, picture, system) for n, (_, picture, system) in enumerate(cells)}
    hands = 0
    while free:
        groups = [sorted(slot for slot in free if slot.picture[0] == part) for part in range(len(sizes))]
        hand, room = deal_by_part(groups, batch), batch
        assert len({slot.picture for slot in hand}) == len(hand)
        for group in groups:
            expected = min(room, len({slot.picture for slot in group}))
            assert len(set(hand) & set(group)) == expected
            room -= expected
        free, hands = free - set(hand), hands + 1
    assert hands <= len(cells) // batch + systems, "the bound that the quote rests on"


@pytest.mark.parametrize("assignments", [1, 3])
def test_a_hand_is_topped_up_from_the_next_part_with_systems_in_even_shares(many, assignments):
    study = opened(**SEQUENTIAL | {"batch": 12, "assignments_per_worker": assignments})
    for _ in range(3):
        protocol.join(study.key)
    assert [parts_dealt(study, n) for n in (1, 2, 3)] == [{1: 12}, {1: 12}, {1: 8, 2: 4}]
    for worker in study.workers.all():
        assert Counter(each.stimulus.systems[0] for each in worker.trials.all()) == {"alpha": 6, "beta": 6}


def test_a_clear_gap_stops_the_study_and_those_at_work_finish(study):
    for _ in range(3):
        work_directly(study)
    last, beyond = Participant(study), Participant(study)
    assert STUDY.need(study) == (1, 9)
    assert lines_on(study)[-1] == "Look 1 of 3 comes after 8 more judgments."
    last.finish(alpha_wins)
    study.refresh_from_db()
    assert (study.state, outcomes(study), study.looks.get().judgments) == ("stopped", ["difference"], 32)
    assert Action.objects.filter(text="Look 1 of 3, on 32 judgments: a difference. Stopped it.").count() == 1
    assert knock(study).json()["error"] == "closed"
    assert not progress_of(study).is_complete

    assert beyond.finish(alpha_wins).step["code"]
    token, step = protocol.join(study.key, pay="service", was_invited=True)
    assert (step["progress"]["total"], parts_dealt(study, 6)) == (8, {2: 8})
    work_directly(study, (token, step))
    made = progress_of(study)
    assert (made.slots, made.filled, made.free, made.is_complete) == (48, 48, 0, True)
    assert tallies_of([study])[study.pk] == {"slots": 48, "filled": 48, "workers": 6}
    assert (races.workers_needed(study), STUDY.has_free_work(study), STUDY.need(study)) == (0, False, None)
    facts = facts_on(study, made)["sequential"]
    assert [facts[f"{key}_judgments"] for key in ("planned", "overrun", "saved")] == [96, 16, 48]

    stored = list(study.looks.values())
    exclude_member("pilot", "w0001", "careless")
    assert list(study.looks.values()) == stored
    assert "judgments: 1. The decisions stand" in lines_on(study)[-1]
    assert races.workers_needed(study) == 0
    for change in (lifecycle.open_subject, lifecycle.pause_subject):
        with pytest.raises(InputError, match="stopped by one of its looks"):
            change("pilot")
    assert lifecycle.close_subject("pilot").state == "closed"
    with pytest.raises(InputError, match="stopped by one of its looks"):
        lifecycle.open_subject("pilot", reopen=True)


def test_several_due_looks_are_decided_in_order_before_a_newcomer_is_let_in(study, monkeypatch):
    fill_unseen(study, 8, monkeypatch, hits=alpha_pulls_ahead)
    with pytest.raises(Refusal, match="has ended"):
        protocol.join(study.key)
    assert outcomes(study) == ["continue", "difference"]


def test_a_study_gives_up_on_systems_that_do_equally_well(study):
    while study.state == "open":
        work_directly(study, hits=lambda stimulus: stimulus.target_id % 2)
        study.refresh_from_db()
    assert (study.state, outcomes(study)[-1]) == ("stopped", "futility")


def test_the_last_look_leaves_the_study_open(many):
    study = opened(**SEQUENTIAL | {"looks": 2, "targets": 32})
    for _ in range(8):
        work_directly(study, hits=alpha_pulls_ahead)
    study.refresh_from_db()
    assert (study.state, outcomes(study)) == ("open", ["continue", "difference"])
    assert not study.slots.filter(retired=True).exists()
    assert lines_on(study)[-1] == "Ended at look 2 of 2: it found a difference."


def test_a_look_waits_until_every_answer_is_sure_to_count(study, monkeypatch, wait):
    fill_unseen(study, 4, monkeypatch)
    worker = study.workers.get(number=4)
    for rows, doubt in [
        (study.workers.filter(number=4), {"unconfirmed": True}),
        (worker.assignments.all(), {"state": "working"}),
        (worker.assignments.all(), {"state": "lapsed", "pay": "service"}),
    ]:
        before = rows.values(*doubt).get()
        rows.update(**doubt)
        looks.decide_due(study)
        assert outcomes(study) == []
        rows.update(**before)
    worker.assignments.update(state="working")
    wait(31)
    looks.decide_due(study)
    assert outcomes(study) == ["difference"]


@pytest.mark.parametrize("meanwhile", ["exclusion", "another process"])
def test_a_decision_is_stored_only_if_nothing_happened_while_it_was_computed(study, monkeypatch, meanwhile):
    fill_unseen(study, 4, monkeypatch)
    compute = decisions.decide

    def slowly(record, look):
        monkeypatch.setattr(decisions, "decide", compute)
        if meanwhile == "exclusion":
            exclude_member("pilot", "w0002", "careless")
            work_directly(study)
        else:
            looks._decide(study, look)
        return compute(record, look)._replace(judgments=0)

    monkeypatch.setattr(decisions, "decide", slowly)
    assert looks.decide_due(study) is None
    assert list(study.looks.values_list("number", "judgments")) == [(1, 32)]


def test_a_failure_to_decide_loses_no_answer_and_is_tried_again(study, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(decisions, "decide", lambda *_: 1 / 0)
        assert all(work_directly(study)["code"] for _ in range(4))
        assert looks.decide_due(study) == looks.FAILED
    assert "ZeroDivisionError" in caplog.text
    assert (progress_of(study).filled, outcomes(study)) == (32, [])
    assert (lifecycle.close_subject("pilot").state, outcomes(study)) == ("closed", ["difference"])


@pytest.mark.parametrize(("has_wave", "state"), [(False, "stopped"), (True, "paused")])
def test_a_stop_ends_a_paused_study_unless_it_has_a_later_wave(study, monkeypatch, has_wave, state):
    fill_unseen(study, 4, monkeypatch)
    lifecycle.pause_subject("pilot")
    if has_wave:
        Wave.objects.create(study=study, number=2, targets=0, systems=[], against=[])
    looks.decide_due(study)
    facts = json.loads(call_command("study", "status", "pilot", "--format", "json"))
    assert (facts["state"], facts["sequential"]["stopped"], facts["free"]) == (state, "difference", 0)
    assert STUDY.has_ended(study) != has_wave


def test_repeats_are_dealt_with_their_part_but_hold_no_look_up(many):
    study = opened(**SEQUENTIAL | {"repeated_share": 0.25})
    assert (progress_of(study).slots, parts.slots_read(study, 1).count()) == (96 + 24, 32)
    for _ in range(5):
        protocol.join(study.key)
    assert sum((parts_dealt(study, n) for n in range(1, 6)), Counter()) == {1: 40}


def test_overview_decides_and_draws_the_look(study, monkeypatch, researcher):
    fill_unseen(study, 4, monkeypatch)
    page = researcher.get("/studies/pilot/").content.decode()
    assert "Stopped at look 1 of 3: it found a difference." in page
    assert "Saved: 64 of 96 planned judgments (67%)." in page
    assert "alpha minus beta on testA: accuracy, in points. Look 1: +100.0" in page
    assert 'value="resume"' not in page


def test_a_dot_is_in_a_bar_just_when_the_estimate_is_past_that_boundary(study):
    pair = {"split": "testA", "a": "alpha", "b": "beta", "measure": "accuracy"}
    given = [(0.1, 0.3, None), (0.02, 0.2, 0.05), (-0.15, 0.1, 0)]
    keys = ("difference", "margin", "futility_margin")
    rows = [
        Look(number=n, comparisons=[pair | dict(zip(keys, row, strict=True))])
        for n, row in enumerate(given, 1)
    ]
    [chart] = charts_of(study, rows)
    inside = [
        [zone["outcome"] for zone in mark["zones"] if 0 < mark["y"] - zone["y"] < zone["height"]]
        for mark in chart["marks"]
    ]
    assert inside == [[], ["futility"], ["difference"]]


def test_a_share_of_stimuli_and_of_checks_is_rated_and_the_rules_read_only_those(many):
    keys = {"targets": 8, "judgments": 1, "batch": 8, "checks": 8, "practice": 1, "rated_share": 0.5}
    plan = lifecycle.save_draft(design(**keys))
    sitting, kinds = preview.begin(plan, str), Counter()
    while (step := preview.step_of(plan.design, sitting))["kind"] != "done":
        kinds[step["kind"]] += 1
        sitting = preview.answer(plan.design, sitting, step["id"], {"box": None, "ratings": RATINGS})
    assert kinds["locate"] == 17
    assert 4 <= kinds["rate"] <= 12

    study = lifecycle.open_subject("pilot")
    checks = Stimulus.objects.filter(role="check")
    assert (checks.filter(target__rated=True).count(), checks.count()) == (20, 39)
    work_directly(study, hits=bool)
    assert Counter(Trial.objects.filter(stimulus__role="judged").values_list("answered", flat=True)) == {
        1: 4,
        2: 4,
    }
    assert quality_of(study)[0]["straight_lining"] == 0
    work_directly(study, hits=bool, ratings=dict.fromkeys(RATINGS, 1))
    rated = Trial.objects.filter(worker__number=2, stimulus__in=checks, answered=2).count()
    assert list(study.workers.order_by("number").values_list("excluded", flat=True)) == [False, rated >= 3]


def test_erasing_a_text_after_a_stop_keeps_what_was_read_and_deals_it_no_more(study):
    for _ in range(4):
        work_directly(study)
    read, unread = (Stimulus.objects.filter(target__part=part).first() for part in (1, 2))
    Stimulus.objects.filter(pk__in=[read.pk, unread.pk]).update(erased=True)
    STUDY.erase_texts(study, Losses(study.dataset))
    assert (read.slots.exclude(trial=None).count(), unread.slots.count()) == (1, 0)


def test_a_decision_names_systems_as_at_opening_and_its_chart_as_now(study):
    Study.objects.update(labels={"alpha": "beta", "beta": "gamma"})
    for _ in range(4):
        work_directly(study)
    [pair] = study.looks.get().comparisons
    assert (pair["a"], pair["b"], pair["difference"]) == ("alpha", "beta", 1)
    assert charts_of(Study.objects.get(), [study.looks.get()])[0]["title"].startswith("beta minus gamma")


@pytest.mark.parametrize("keys", [{"questions": []}, {"task": "rate-set"}])
def test_a_share_of_no_questions_is_refused(keys):
    with pytest.raises(InputError, match="has none"):
        design(rated_share=0.5, **keys)
