"""The task `compare`, from its draw to its write-up. Expected counts follow from the texts shown."""

import html
import json
import re
from collections import Counter
from datetime import timedelta

import pandas as pd
import pytest
from django.core.management import call_command
from django.utils import timezone

from analysis.studies import build_report, read_folder
from evalsite.corpus.models import Dataset, Expression
from evalsite.corpus.withdrawal import Losses, erase_expressions
from evalsite.crowd.exclusions import exclude_member
from evalsite.errors import InputError
from evalsite.studies import leases, preview, protocol
from evalsite.studies.kind import STUDY
from evalsite.studies.models import Answer, Assignment, Study
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.study_file import parse_design
from tests.console.test_designing import as_sent, preset
from tests.crowd import Participant, add_system, design, fill, opened
from tests.samples import colour_of

QUESTIONS = [
    {"name": "short", "text": "Short {so}?", "scale": "yes-no"},
    {"name": "needless", "text": "Which?", "type": "words", "better": "low"},
]
pytestmark = pytest.mark.usefixtures("blocks", "data_only")


def add_echo(folder, same=range(12)):
    """It writes what alpha does for these targets, and otherwise the longest text of all."""
    wording = {True: "that {} thing", False: "well maybe the {} block"}
    add_system(folder, "echo", [(ref, wording[ref in same].format(colour_of(ref))) for ref in range(24)])


def prefers_longer(worker):
    step = worker.step
    if step["kind"] == "rate":
        words = len(step["text"].split())
        answer = {"ratings": {"short": int(words < 3), "needless": [0] * (words > 3)}}
    else:
        answer = {"choice": int(len(step["texts"][1].split()) > len(step["texts"][0].split()))}
    assert worker.send(answer).status_code == 200


def report(name="pilot"):
    return json.loads(call_command("report", name, "--format", "json"))


def tallies(found):
    rows = [row for row in found["splits"]["testA"]["comparisons"] if row["measure"] == "preference"]
    return {(r["a"], r["b"]): (r["wins_a"], r["wins_b"], r["ties"]) for r in rows}


def test_a_step_is_blind_survives_a_refresh_and_takes_only_a_choice():
    worker = Participant(opened(task="compare"))
    step = worker.step
    assert (step["kind"], len(step["texts"]), step["target"]) == ("compare", 2, worker.stimulus.target.box)
    assert not re.search("alpha|beta", json.dumps(step))
    assert worker.refresh() == step
    for answer in [{}, *({"choice": each} for each in (2, -1, True, "0", 0.0, [0]))]:
        assert worker.send(answer).status_code == 400
    assert not Answer.objects.exists()
    assert worker.send({"choice": None}).status_code == 200


@pytest.mark.parametrize("judgments", [1, 2, 3])
def test_sides_take_turns_within_each_target_pair_and_worker(judgments):
    firsts = []

    def take_the_first(worker):
        firsts.append((worker.token, worker.stimulus.pk, worker.step["texts"][0].startswith("that")))
        worker.send({"choice": 0})

    fill(opened(task="compare", targets=12, judgments=judgments, batch=6), take_the_first)
    leads = pd.DataFrame(firsts).assign(lead=lambda rows: 2 * rows[2] - 1)
    assert leads["lead"].sum() == 0
    assert leads.groupby(1)["lead"].sum().abs().max() == judgments % 2
    assert leads.groupby(0)["lead"].sum().abs().max() <= 2 * (judgments > 1)
    found = report()["splits"]["testA"]
    assert (found["side_bias"]["share"], found["comparisons"][0]["difference"]) == (1, 0)


def test_three_systems_with_ties_and_questions_go_from_the_draw_to_the_write_up(tmp_path, researcher):
    add_echo(tmp_path)
    study = opened(
        task="compare", systems=["alpha", "beta", "echo"], targets=12, judgments=2, questions=QUESTIONS
    )
    assert study.slots.count() == 2 * (6 * 1 + 6 * 3)
    assert set(tallies(report()).values()) == {(0, 0, 0)}
    fill(study, prefers_longer)
    found = report()
    expected = {("alpha", "beta"): (24, 0, 0), ("alpha", "echo"): (0, 12, 12), ("beta", "echo"): (0, 24, 0)}
    assert tallies(found) == expected
    assert (found["warnings"], found["counts"]["slots"], found["counts"]["judgments"]) == ([], 48, 48)
    results = found["splits"]["testA"]
    assert [(row["system"], row["value"]) for row in results["ranking"]] == [
        ("echo", 42 / 48),
        ("alpha", 30 / 48),
        ("beta", 0),
    ]
    assert (results["length_bias"]["n"], results["length_bias"]["share"]) == (48, 1)
    systems = results["systems"]
    assert [each["ratings"]["short"]["mean"] for each in systems.values()] == [0, 1, 0]
    assert [each["length"] for each in systems.values()] == [3, 2, 4]
    assert systems["echo"]["ratings"]["needless"]["mean"] == pytest.approx(24 * 0.2 / 36)

    call_command("export", "pilot", "--out", out := tmp_path / "out", "--no-meteor")
    assert build_report(read_folder(out)).summary == found
    assert pd.read_csv(out / "dictionary.csv")["meaning"].notna().all()
    rows = pd.read_csv(out / "judgments.csv")
    assert Counter(rows["winner"]) == {"alpha | echo": 12, "alpha": 12, "echo": 24}
    assert rows["first_rating_short"].eq(1).equals(rows["first_systems"] == "beta")
    call_command("import_judgments", "again", out / "judgments.csv")
    again = report("again")
    assert tallies(again) == expected
    assert again["splits"]["testA"]["length_bias"]["share"] == 1
    assert [each["length"] for each in again["splits"]["testA"]["systems"].values()] == [3, 2, 4]
    assert [r["p"] for r in again["splits"]["testA"]["comparisons"]] == pytest.approx(
        [r["p"] for r in results["comparisons"][:3]]
    )

    links = set(re.findall(r'href="([^"]*stimuli/[^"]*)"', researcher.get("/studies/pilot/report/").text))
    pages = [researcher.get(html.unescape(link)).text for link in links if "system=echo" in link]
    assert any("A tie of identical texts" in page for page in pages)
    assert not any(re.search(r"\bnan\b|&lt;NA", page) for page in pages)
    assert "Bradley-Terry" in call_command("write_up", "pilot")
    assert "echo" in call_command("report", "pilot", "--by", "category")

    call_command("rename", "system", "blocks", "echo", "zed")
    assert report()["signature"] == found["signature"]


def test_a_replication_has_the_same_stimuli_and_a_wave_meets_only_whom_it_names(tmp_path):
    add_echo(tmp_path)
    keys = {"systems": ["alpha", "echo"], "targets": 8, "judgments": 1, "practice": 1, "checks": 2}
    study = opened(task="compare", min_checks_passed=0.0, **keys)
    fill_directly("pilot")
    call_command("export", "pilot", "--out", out := tmp_path / "out", "--no-meteor")
    call_command("replicate", out, "--images", tmp_path / "images", "--name", "again")
    frozen = [
        list(s.slots.order_by("pk").values_list("stimulus__texts", "stimulus__systems"))
        for s in Study.objects.all()
    ]
    assert frozen[0] == frozen[1]
    before = tallies(report())
    call_command("study", "extend", "pilot", "--systems", "beta", "--against", "alpha")
    fill_directly("pilot")
    after = tallies(report())
    assert after["alpha", "echo"] == before["alpha", "echo"]
    assert [sum(each) for each in after.values()] == [8, 8, 0]
    assert study.slots.count() == len(frozen[0]) + 8
    assert "across waves" not in call_command("write_up", "pilot")


def test_a_look_passes_over_a_part_that_is_all_ties(tmp_path):
    keys = {"task": "compare", "targets": 12, "looks": 3, "judgments": 2}
    parts = {int(each.target.ref_id): each.portion.part for each in STUDY.plan(design(**keys)).drawn}
    add_echo(tmp_path, [ref for ref, part in parts.items() if part == 1])
    study = opened(systems=["alpha", "echo"], **keys)
    assert study.slots.count() == 8 * 2
    fill(study, prefers_longer)
    found = report()
    assert [each["judgments"] for each in found["sequential"]["history"]] == [0, 8, 16]
    assert (tallies(found), found["warnings"]) == ({("alpha", "echo"): (0, 16, 8)}, [])


def test_ties_do_not_swamp_an_unfinished_study(tmp_path):
    add_echo(tmp_path)
    Participant(opened(task="compare", systems=["alpha", "echo"], targets=12, judgments=1, batch=2)).finish(
        prefers_longer
    )
    assert tallies(report()) == {("alpha", "echo"): (0, 2, 2)}


def test_an_erased_text_takes_its_own_side_and_its_pairs_but_no_tie(tmp_path):
    add_echo(tmp_path)
    study = opened(task="compare", systems=["alpha", "beta", "echo"], targets=12, judgments=1)
    lost = erase_expressions(
        Expression.objects.filter(system__name="beta", target__source_id__in=["0", "1", "22", "23"])
    )
    STUDY.erase_texts(study, Losses(study.dataset, lost))
    erased = study.targets.filter(stimuli__erased=True).values_list("stimuli__texts", "stimuli__systems")
    assert [[text == "[erased]" for text in texts] for texts, _ in erased] == [
        [names == ["beta"] for names in systems] for _, systems in erased
    ]
    fill(study, prefers_longer)
    found = report()
    assert (found["counts"]["slots"], found["left_out"]["dropped_stimuli"]) == (24 - 3, 3)
    assert tallies(found)["alpha", "echo"] == (0, 6, 6)


def test_checks_catch_whoever_keeps_to_one_answer():
    study, kinds = opened(task="compare", judgments=12, practice=1, checks=4), {}
    fill_directly("pilot", spammers=0.4, on_join=kinds.__setitem__)
    fates = Counter((kinds[key], out) for key, out in study.workers.values_list("key", "excluded"))
    for kind in ("always first", "always second", "always equal"):
        assert (fates[kind, True] > 0, fates[kind, False]) == (True, 0)
    assert fates["honest", True] <= 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"systems": ["alpha"]}, "needs two or more"),
        ({"systems": ["alpha", "echo"]}, "nothing to judge"),
        ({"quorum": 3}, "no quorum"),
    ],
)
def test_a_design_with_nothing_to_compare_is_refused(tmp_path, keys, message):
    add_echo(tmp_path, range(24))
    with pytest.raises(InputError, match=message):
        STUDY.plan(design(task="compare", **keys))


def test_the_planner_counts_pairs_and_a_pilot_measures_the_ties(tmp_path):
    plan = json.loads(call_command("plan", measure="preference", systems=4, targets=100, format="json"))
    assert plan["sizes"]["given"]["effort"]["judgments"] == 100 * 6 * 3 * 0.9
    add_echo(tmp_path)
    fill(opened(task="compare", systems=["alpha", "echo", "beta"], targets=12, judgments=1), prefers_longer)
    assumed = json.loads(call_command("plan", "--pilot", "pilot", "--format", "json"))["assumed"]
    assert (assumed["shared"], assumed["measured_sd"]) == (0.5, pytest.approx((3 / 11) ** 0.5))


def test_the_preset_makes_a_draft_whose_preview_asks_about_each_text(researcher):
    researcher.post("/new/", as_sent(preset(researcher, Dataset.objects.get(), "compare"), name="duel"))
    assert Study.objects.get().design["systems"] == ["alpha", "beta"]
    assert "saved where systems wrote the same text" in researcher.get("/studies/duel/draft/").text
    plan = STUDY.plan(design(task="compare", questions=QUESTIONS[:1]))
    sitting, steps = preview.begin(plan, str), []
    for answer in [{"choice": 1}, *[{"ratings": {"short": 1}}] * 2]:
        steps.append(preview.step_of(plan.design, sitting))
        sitting = preview.answer(plan.design, sitting, steps[-1]["id"], answer)
    assert ([step["text"] for step in steps[1:]], sitting["at"]) == (steps[0]["texts"], 1)


def test_the_console_offers_no_quorum(researcher):
    assert "Quorum" not in preset(researcher, Dataset.objects.get(), "compare").text
    opened(task="compare")
    assert "Sensitivity check" not in researcher.get("/studies/pilot/report/").text


def test_detect_sizes_a_study_as_the_planner_does():
    plan = call_command("plan", measure="preference", gap=80, shared=0, format="json")
    keys = design(task="compare", detect=80).model_dump(exclude={"targets", "batch"})
    sized = STUDY.plan(parse_design(keys)).design
    assert sized.targets == pytest.approx(json.loads(plan)["sizes"]["needed"]["targets"], abs=1)


@pytest.mark.parametrize("keys", [{"judgments": 2}, {"judgments": 1, "repeated_share": 0.5}])
def test_a_choice_keeps_its_text_through_a_race_a_lapse_and_an_exclusion(keys):
    """Everybody prefers alpha's text, on whichever side it is, so beta can have no win."""
    study = opened(task="compare", batch=4, **keys)

    def work(token, step, most=4):
        while step["kind"] != "done" and (most := most - 1) >= 0:
            choice = int(step["texts"][1].startswith("that"))
            step = protocol.answer(token, step["id"], {"choice": choice})
        return step

    idlers = [protocol.join(study.key, pay=Assignment.Pay.BY_SERVICE) for _ in range(3)]
    idlers = [(token, work(token, step, most=1)) for token, step in idlers]
    work(*protocol.join(study.key, pay=Assignment.Pay.BY_SERVICE))
    Assignment.objects.filter(finished_at=None).update(expires_at=timezone.now() - timedelta(minutes=1))
    leases.settle(study)
    for token, step in idlers:
        work(token, step)
    exclude_member("pilot", "w0001", "Careless")
    while study.slots.filter(trial=None).exists():
        work(*protocol.join(study.key))
    [row] = report()["splits"]["testA"]["comparisons"]
    assert (row["wins_a"], row["wins_b"], row["ties"]) == (4 * keys["judgments"], 0, 0)
