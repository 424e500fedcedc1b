import hashlib
import json
from collections import Counter
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.storage.database import writing
from evalsite.studies.kind import STUDY
from evalsite.studies.models import Answer, Stimulus, StudyTarget, Trial
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.study_file import parse_design
from tests.crowd import Participant, add_sets, add_system, design, fill, opened
from tests.samples import BOXES, colour_of

VARIED = ["the {} one", "a block", "{} block", "some shape or other", "{} thing there"]
SETS = {"task": "rate-set", "systems": ["varied", "same"]}


@pytest.fixture
def sets(blocks, tmp_path):
    add_sets(tmp_path, "varied", VARIED)
    add_sets(tmp_path, "same", ["{} block"] * 5)


def names_a_colour(text):
    return "red" in text or "blue" in text


def trial_of(key, texts):
    return Trial(key=key, stimulus=Stimulus(texts=list(texts), target=StudyTarget(box=BOXES["red"])))


def test_the_defaults_are_the_papers_protocol():
    task = parse_design({"name": "sets", "dataset": "refcoco", "splits": ["testA"]} | SETS)
    assert (task.targets, task.judgments, task.quorum, task.set_size, task.batch) == (25, 3, 2, 5, 10)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"set_size": 1}, "set_size: .* 2"),
        ({"set_size": 10}, "set_size: .* 9"),
        ({"diversity_scale": ["Same", "Different"]}, "diversity_scale: give 5 labels"),
        ({"diversity_scale": list("abcda")}, "'a' is listed 2 times"),
        ({"iou": 0.5}, "iou: there is no such key"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        design(**SETS, **keys)


@given(st.text(), st.lists(st.tuples(st.sampled_from("abcdef"), st.booleans()), min_size=2, max_size=9))
def test_each_verdict_is_stored_with_the_text_that_it_was_given_for(key, members):
    texts, verdicts = map(list, zip(*members, strict=True))
    task, trial = design(**SETS, set_size=len(texts)), trial_of(key, texts)
    shown = task.show("rate-set", trial, {})["texts"]
    stored = task.accept("rate-set", trial, {"unambiguous": verdicts, "diversity": 2})
    assert Counter(zip(texts, stored["unambiguous"], strict=True)) == Counter(
        zip(shown, verdicts, strict=True)
    )
    assert sorted(stored["order"]) == list(range(len(texts)))
    assert [texts[index] for index in stored["order"]] == shown
    assert [stored["unambiguous"][index] for index in stored["order"]] == verdicts


def test_the_order_follows_from_the_trials_key_alone():
    digests = {hashlib.sha256(f'["order", "k", {i}]'.encode()).digest(): t for i, t in enumerate("abcde")}
    shown = design(**SETS).show("rate-set", trial_of("k", "abcde"), {})["texts"]
    assert shown == [digests[digest] for digest in sorted(digests)]


def test_every_order_is_equally_likely():
    task = design(**SETS, set_size=4)
    orders = Counter(tuple(task.show("rate-set", trial_of(str(n), "abcd"), {})["texts"]) for n in range(2400))
    assert len(orders) == 24
    assert chisquare(list(orders.values())).pvalue > 0.01


def test_a_step_shows_the_target_and_the_studys_wording_and_survives_a_refresh(sets):
    wording = {
        "unambiguous_question": "Klar?",
        "diversity_question": "Bunt?",
        "diversity_scale": list("vwxyz"),
    }
    worker = Participant(opened(task="rate-set", systems=["varied"], **wording))
    step, colour = worker.step, colour_of(worker.stimulus.target.source.source_id)
    assert sorted(step["texts"]) == sorted(text.format(colour) for text in VARIED)
    assert (step["kind"], step["target"]) == ("rate-set", BOXES[colour])
    assert [question["text"] for question in step["questions"]] == ["Klar?", "Bunt?"]
    assert step["questions"][1]["choices"][4] == {"value": 5, "label": "z"}
    assert "varied" not in json.dumps(step)
    assert worker.refresh() == step


def test_an_incomplete_answer_is_refused_and_stores_nothing(sets):
    worker = Participant(opened(**SETS))
    whole = {"unambiguous": [True] * 5, "diversity": 3}
    faults = [{"unambiguous": v} for v in ([True] * 4, [True] * 6, [1] * 5, [*[True] * 4, None], "yes", None)]
    faults += [{"diversity": value} for value in (0, 6, 2.5, "3", True, None, [3])]
    for answer in [{}, *(whole | fault for fault in faults)]:
        assert worker.send(answer).status_code == 400, answer
    assert not Answer.objects.exists()


def test_a_full_studys_columns_pair_each_text_with_its_verdict(sets):
    study, screens = opened(**SETS), []

    def act(worker):
        screens.append(worker.step["texts"])
        worker.judge_set(names_a_colour, diversity=len(set(screens[-1])))

    fill(study, act)
    assert len(screens) == 4 * 2 * 3
    rows = collect(study).record.judgments.sort_values(["worker", "position"]).to_dict("records")
    for row, shown in zip(rows, screens, strict=True):
        assert all(row[f"unambiguous_{n}"] == names_a_colour(row[f"text_{n}"]) for n in range(1, 6))
        assert [row[f"text_{n}"] for n in row["shown_order"].split()] == shown
        assert row["rating_diversity"] == len(set(shown))


def test_the_same_set_in_another_order_is_one_stimulus(sets, tmp_path):
    add_sets(tmp_path, "backwards", VARIED[::-1])
    assert STUDY.plan(design(task="rate-set", systems=["varied", "backwards"])).stimuli == 4


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"systems": ["varied", "human"]}, r"fewer than 5 expressions from 'human'\. .* set_size = 2\.$"),
        ({"systems": ["human"], "targets": 13}, r"work with set_size = 2 and targets = 12\.$"),
        ({"systems": ["uneven"]}, r"targets = 1 or less\. It would work with set_size = 3\.$"),
        ({"systems": ["alpha"]}, "from 'alpha'. A set needs at least 2 expressions"),
        ({"systems": ["varied"], "targets": 13}, r"targets_per_picture = 2\.$"),
    ],
)
def test_sets_that_are_too_small_are_refused_with_the_size_that_would_work(sets, tmp_path, keys, message):
    add_system(tmp_path, "uneven", [(ref, "it") for ref in range(24) for _ in range(3 if ref else 5)])
    with pytest.raises(InputError, match=message):
        STUDY.plan(design(task="rate-set", **keys))


def test_simulated_workers_tell_clear_from_vague_and_varied_from_identical(sets):
    with writing():
        fill_directly(opened(**SETS, targets=8, judgments=12).name)
    verdicts, diversity = {True: [], False: []}, {"varied": [], "same": []}
    for answer in Answer.objects.select_related("trial__stimulus"):
        stimulus = answer.trial.stimulus
        diversity[stimulus.systems[0]].append(answer.data["diversity"])
        for text, verdict in zip(stimulus.texts, answer.data["unambiguous"], strict=True):
            verdicts[names_a_colour(text)].append(verdict)
    assert fmean(verdicts[True]) > 0.8
    assert fmean(verdicts[False]) < 0.2
    assert set(diversity["same"]) == {1}
    assert fmean(diversity["varied"]) > 4
