import json
import statistics

import pytest
from django.core.management import call_command

from analysis.power.assumptions import assume, settled_by
from analysis.power.effort import effort
from evalsite.crowd.lifecycle import save_draft
from evalsite.errors import InputError
from evalsite.recruiting.subjects import expected_minutes
from evalsite.studies.models import Study
from tests.crowd import RATINGS, design, fill, opened


def plan(words=""):
    return json.loads(call_command("plan", *words.split(), "--format", "json"))


def test_it_says_whether_a_rate_is_per_judgment_or_after_the_quorum():
    for flag, way in (("", "after_quorum"), ("--per-judgment", "per_judgment")):
        assert plan(f"--rate 60 --gap 10 {flag}")["rates"][way] == pytest.approx([0.55, 0.65])
    assert "10 points in task success (after the quorum)" in call_command("plan", "--gap", "10")
    assert "5 points in hits per judgment" in call_command("plan", "--per-judgment")


def test_a_size_too_small_for_any_gap_and_a_gap_too_small_for_any_size_are_said_so():
    told = call_command("plan", "--targets", "3", "--gap", "0.1")
    assert "you need over 100,000 targets" in told
    assert "No possible gap reaches 80%" in told


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--gap nan", "--gap: Give a number from"),
        ("--power 0.8", "--power: Give a number from 50 to 99"),
        ("--quorum 4", "--quorum: It cannot be more than the 3 judgments"),
        ("--rate 95 --gap 20", "--gap: .* by 9 at most"),
        ("--measure rating --rate 50", "--rate: This is not used for a rating"),
        ("--repeated-share 0.1", "--repeated-share: This goes with one judgment"),
        ("--measure click_success --looks 2", "--looks: This is not used"),
        ("--budget 1", "--budget: A single target costs"),
        ("--compare a b", "--compare: .* name a pilot"),
    ],
)
def test_what_cannot_be_planned_is_refused_by_its_flag(words, message):
    with pytest.raises(InputError, match=message):
        plan(words)


def test_it_counts_workers_and_minutes_as_a_real_study_does(blocks):
    real = save_draft(design(targets=10, batch=4, assignments_per_worker=2))
    study = Study.objects.get()
    planned = effort(assume(**settled_by(study.design), shared=0), 10)
    assert planned[:5] == (
        real.stimuli,
        real.judgments,
        real.assignments,
        real.workers,
        expected_minutes(study),
    )


def test_a_pilot_gives_the_spread_of_its_targets_differences(blocks):
    hits = {"alpha": [1, 1, 1, 1, 1, 1, 1, 0, 0, 0], "beta": [1, 1, 1, 1, 0, 0, 0, 0, 0, 1]}
    grades = {"alpha": [5, 4, 4, 3, 5, 2, 4, 1, 3, 3], "beta": [5, 2, 3, 3, 1, 2, 5, 2, 3, 1]}
    study = opened(targets=10, judgments=1, quorum=1)
    places = {target.pk: place for place, target in enumerate(study.targets.all())}

    def act(worker):
        (system,), place = worker.stimulus.systems, places[worker.stimulus.target_id]
        ratings = RATINGS | {"grammaticality": grades[system][place]}
        worker.judge("target" if hits[system][place] else None, ratings)

    fill(study, act)
    for words, values in (
        ("", hits),
        ("--measure task_success --looks 3", hits),
        ("--question grammaticality", grades),
    ):
        found = plan(f"--pilot pilot {words}")
        differences = [a - b for a, b in zip(*values.values(), strict=True)]
        assert found["assumed"]["measured_sd"] == pytest.approx(statistics.stdev(differences))
        low, high = found["needed_interval"]
        assert low < found["sizes"]["needed"]["targets"] < high
    for words in ("--judgments 5", "--quorum 2", "--rate 50", "--measure quality", "--compare alpha alpha"):
        with pytest.raises(InputError, match=f"^{words.split()[0]}: "):
            plan(f"--pilot pilot {words}")


def test_a_pilot_without_judgments_is_refused(blocks):
    opened(targets=10)
    with pytest.raises(InputError, match="no fully judged targets"):
        plan("--pilot pilot")


def test_study_create_ends_with_the_power_if_it_compares_systems(blocks, tmp_path):
    path = tmp_path / "pilot.toml"
    keys = 'name = "pilot"\ntask = "locate"\ndataset = "blocks"\nsplits = ["testA"]\ntargets = 10\n'
    path.write_text(keys + 'systems = ["alpha", "human"]')
    assert "With 10 targets, the power" in call_command("study", "create", path).splitlines()[-1]
    path.write_text(keys + 'systems = ["alpha"]')
    assert "power" not in call_command("study", "create", path)
