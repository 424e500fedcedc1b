"""A task and a type of question that exist only in the tests run with no edit to the source."""

import html
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from django.contrib.staticfiles import finders
from django.core.management import call_command

from evalsite.console.drafts.labels import sections_of
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.studies.models import Answer, Stimulus, Study
from evalsite.studies.questions import TYPES
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.tasks import TASKS, task_class, task_of
from tests import crowd, samples
from tests.console.test_designing import as_sent, preset
from tests.toys.manage import register

ROOT = Path(__file__).parents[2]
SURE = {"name": "sure", "text": "How sure are you?", "type": "slider", "most": 10}
EVERYDAY_WORDS = ("point", "compare")
"""The core uses these in other senses, so only a task's module, class or value of `task` counts."""
FILE = """
name = "toy"
task = "fits"
dataset = "blocks"
splits = ["testA"]
systems = ["alpha", "liar"]
targets = 4
question = "Is this it?"
"""


@pytest.fixture
def toys(monkeypatch):
    register(monkeypatch.setitem)


def says_truly(worker):
    """In the sample dataset a text fits if it names the target's colour."""
    is_red = worker.stimulus.target.box == list(samples.BOXES["red"])
    assert worker.send({"fits": int(is_red == ("red" in worker.step["text"]))}).status_code == 200


@pytest.mark.usefixtures("toys", "blocks", "data_only")
def test_a_toy_task_goes_from_study_file_to_write_up(researcher, tmp_path):
    crowd.add_system(tmp_path, "liar", [(ref, f"so {samples.colour_of(ref + 1)}") for ref in range(24)])
    (tmp_path / "toy.toml").write_text(FILE)
    call_command("study", "create", tmp_path / "toy.toml")
    assert "Yes or no, on" in researcher.get("/studies/toy/draft/").text
    assert "<dd>Is this it?</dd>" in researcher.get("/studies/toy/draft/preview/").text
    call_command("study", "open", "toy")
    study = Study.objects.get()
    assert crowd.Participant(study).finish(says_truly).step["code"]
    crowd.fill(study, says_truly)

    report = json.loads(call_command("report", "toy", "--format", "json"))
    systems = report["splits"]["testA"]["systems"]
    assert {name: each["fits"] for name, each in systems.items()} == {"alpha": 1, "liar": 0}
    call_command("export", "toy", "--out", tmp_path / "out", "--no-meteor")
    judgments = pd.read_csv(tmp_path / "out" / "judgments.csv")
    assert (len(judgments), judgments["fits"].sum()) == (4 * 2 * 3, 4 * 3)

    results = researcher.get("/studies/toy/report/").text
    link = re.search(r'href="([^"]*stimuli/[^"]*system=liar[^"]*)"', results)[1]
    stimuli = researcher.get(html.unescape(link)).text
    assert re.search("so (red|blue)", stimuli)
    assert "the worker said that the description fits" in stimuli
    written = call_command("write_up", "toy")
    assert "saw the marked target and one description, and said whether it fits" in written
    assert "Is this it?" in written
    assert not re.search("drew a box|task success|IoU", written + results + stimuli, re.IGNORECASE)


@pytest.mark.usefixtures("toys", "blocks")
def test_a_toy_task_has_a_preset_and_is_rehearsed_with_its_own_checks_and_spammers(researcher):
    page = preset(researcher, Dataset.objects.get(), "fits")
    researcher.post("/new/", as_sent(page, name="toy", question="Well?", targets=2, systems=["human"]))
    researcher.post("/studies/toy/draft/open/")
    assert Study.objects.get().design["question"] == "Well?"
    assert {each.truth[0] for each in Stimulus.objects.exclude(role="judged")} == {True, False}
    kinds = {}
    fill_directly("toy", spammers=0.7, on_join=kinds.__setitem__)
    assert set(kinds.values()) == {"honest", "random", "always yes"}
    assert not Study.objects.get().slots.filter(trial__finished_at=None).exists()
    assert "SIMULATED" in call_command("report", "toy")


@pytest.mark.usefixtures("toys", "blocks")
def test_a_toy_type_of_question_survives_the_form_and_is_answered_and_reported(researcher):
    form = preset(researcher, Dataset.objects.get())
    assert researcher.post("/new/", as_sent(form, q0_type="unheard of")).status_code == 400
    crowd.opened(systems=["alpha"], questions=[SURE, {"name": "short", "text": "Short?"}])
    design = Study.objects.get().design
    assert ["type" in each for each in design["questions"]] == [True, False]
    researcher.post("/new/", as_sent(researcher.get("/new/", {"copy": "pilot"})))
    assert Study.objects.get(name="pilot-copy").design["questions"] == design["questions"]

    fill_directly("pilot", spammers=0.5)
    given = [each.data["ratings"]["sure"] for each in Answer.objects.filter(kind="rate")]
    report = json.loads(call_command("report", "pilot", "--format", "json"))
    found = report["splits"]["testA"]["systems"]["alpha"]["ratings"]["sure"]
    assert (len(given), found) == (4 * 3, {"median": pd.Series(given).median()})


@pytest.mark.parametrize(
    ("keys", "field", "said"),
    [
        ({"task": "fits"}, "task", "task: must be 'locate' or 'rate-set'"),
        ({"questions": [SURE]}, "questions", "questions #1: type: must be 'scale'"),
        ({"quorum": 9}, "quorum", "A quorum of 9"),
        ({"hit": "best-match", "iou": 0.2}, "iou", "The threshold iou"),
    ],
)
def test_a_refused_design_names_its_key(keys, field, said):
    with pytest.raises(InputError, match=re.escape(said)) as refusal:
        crowd.design(**keys)
    assert refusal.value.field == field


def test_a_stored_design_of_an_unknown_task_is_an_error():
    with pytest.raises(InputError, match="task: must be"):
        task_of(crowd.design().model_dump() | {"task": "fits"})


@pytest.mark.parametrize("task", TASKS)
def test_the_form_has_a_label_for_each_key_so_that_saving_loses_none(task):
    labelled = {key for labels in sections_of(task).values() for key in labels}
    unlabelled = {"name", "task", "dataset", "splits", "systems", "dropped", "questions", "questionnaire"}
    unlabelled |= {
        "language",
        "catalogue",
        "frozen_catalogue",
        "questionnaire",
    }  # These have their own parts.
    if "questions" not in task_class(task).model_fields:
        unlabelled.add("rated_share")  # Such a task refuses it.
    assert labelled == set(task_class(task).model_fields) - unlabelled


def test_each_folder_has_its_script_and_style_where_the_page_asks_for_them():
    folders = [*(f"tasks/{name}" for name in TASKS), *(f"questions/{name}" for name in TYPES)]
    assert all(finders.find(f"{folder}/{file}") for folder in folders for file in ("main.js", "style.css"))


@pytest.mark.parametrize("task", TASKS)
def test_at_most_three_source_files_beyond_its_own_name_a_task(task):
    """As a string, a module, a CSS class, a class or part of a longer name. A plain verb does not count."""
    folder, name = task.replace("-", "_"), task.replace("-", "[-_]")
    naming = re.compile(rf"""[-"'`./_]{name}\b|\b{name}[-"'`./_]|\b{task_class(task).__name__}""")
    if task in EVERYDAY_WORDS:
        tested = rf"""task\W{{0,3}} ?(?:[=!]?=|:|in) ?\W?["']{name}["']"""
        naming = re.compile(rf"tasks[./]{name}\b|{tested}|\b{task_class(task).__name__}\b[(,)]")
    exempt = ("evalsite/demo/", f"evalsite/studies/tasks/{folder}/", f"analysis/tasks/{folder}/")
    files = [
        path.relative_to(ROOT).as_posix()
        for package in ("analysis", "evalsite", "generators", "marketplace", "mturk", "prolific")
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".html", ".js", ".css") and naming.search(path.read_text("utf-8"))
    ]
    beyond = [file for file in files if not file.startswith(exempt)]
    assert {"evalsite/studies/tasks/__init__.py", "analysis/tasks/__init__.py"} <= set(beyond)
    assert len(beyond) <= 3, beyond
