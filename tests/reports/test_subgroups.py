"""`--by` and lengths, through the commands and the console."""

import json
from statistics import mean

import pytest
from django.core.management import call_command

from analysis.studies import read_folder
from analysis.studies.subgroups import break_down
from evalsite.corpus.columns import store_columns
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.studies.models import Stimulus
from evalsite.studies.replication.package import read_package
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import opened
from tests.reports.games import heard, said, staged

pytestmark = pytest.mark.usefixtures("blocks")


def report(name, *options):
    return json.loads(call_command("report", name, "--format", "json", *options))


def add_column():
    dataset = Dataset.objects.get()
    keys = dataset.targets.values_list("source_id", flat=True)
    values = {key: ["=even", "<odd>"][int(key) % 2] for key in keys}
    store_columns(dataset, {"a/side": values}, replace=False)
    return values


@pytest.fixture
def study():
    study = opened(targets=12)
    fill_directly(study.name)
    return study


def test_a_column_changes_no_result_and_goes_into_the_export(study, tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.studies.folder.write_charts", lambda *_: None)
    before, values, out = report("pilot"), add_column(), tmp_path / "out"
    found = report("pilot", "--by", "a/side")
    groups = found.pop("subgroups")
    assert found == before
    sides = [
        values[key]
        for key in study.targets.filter(stimuli__role="judged")
        .distinct()
        .values_list("source__source_id", flat=True)
    ]
    assert {row["group"]: row["n"] for row in groups["estimates"]} == {
        each: sides.count(each) for each in sides
    }
    call_command("export", "pilot", "--out", out, "--no-meteor", "--by", "a/side")
    assert json.loads((out / "subgroups/a_side/subgroups.json").read_text()) == groups
    assert (
        break_down(read_folder(out), "a/side").summary
        == groups
        == report(str(out), "--by", "a/side")["subgroups"]
    )
    assert read_package(out).records().columns["a/side"].items() <= values.items()
    call_command("export", "pilot", "--out", out, "--no-meteor")
    assert not list(out.glob("subgroups/**/*.*"))
    with pytest.raises(InputError, match="Choose from: a/side, category"):
        report("pilot", "--by", "colour")


@pytest.mark.parametrize("task", ["point", "compare"])
def test_one_group_of_any_task_repeats_the_whole(task):
    opened(task=task, systems=["alpha", "beta", "human"], targets=12, checks=0, practice=0)
    fill_directly("pilot")
    found = report("pilot", "--by", "category")
    whole, groups = found["splits"]["testA"], found["subgroups"]
    own = [row for row in whole["comparisons"] if row["measure"] == found["measure"]]
    for key in ("n", "difference", "low", "p_holm"):
        assert [row[key] for row in groups["comparisons"]] == pytest.approx([row[key] for row in own])
    assert {r["system"]: r["interval"] for r in groups["estimates"]} == {
        r["system"]: r["interval"] for r in whole["ranking"]
    }


def test_the_results_page_has_a_menu_that_leads_to_the_tables(study, analyst):
    add_column()
    address = "/studies/pilot/report/"
    assert '<option value="a/side">' in analyst.get(address).text
    page = analyst.get(f"{address}by/", {"by": "a/side", "quorum": 3}).text
    assert all(words in page for words in ("EXPLORATORY", "SENSITIVITY", "&lt;odd&gt;"))
    assert "'=even" in analyst.get(f"{address}by/subgroups.csv", {"by": "a/side"}).text
    assert analyst.get(f"{address}by/", {"by": "colour"}).status_code == 400


def test_a_study_gives_each_systems_length(study):
    for name, found in report("pilot")["splits"]["testA"]["systems"].items():
        texts = [each.texts[0] for each in Stimulus.objects.all() if name in each.systems]
        assert found["length"] == pytest.approx(mean(len(text.split()) for text in texts))


def test_a_game_is_broken_down_and_has_lengths():
    game = staged(systems=["good", "poor"], judgments=1)
    for target in range(6):
        heard(said(game, target, "the red block", "good"), 1 + target % 2, "success")
        heard(said(game, target, "block", "poor"), 3 + target % 2, "miss")
    add_column()
    found = report("play", "--by", "a/side")
    assert [each["length"] for each in found["splits"]["testA"]["systems"].values()] == [3, 1]
    assert [(row["group"], row["n"], row["difference"]) for row in found["subgroups"]["comparisons"]] == [
        ("<odd>", 3, 1),
        ("=even", 3, 1),
    ]


def test_an_import_is_broken_down_by_its_splits(tmp_path):
    rows = [
        f"{n},{s},u{n % 5}{s},{kind},{3 + (s == 'a' and kind == 'hard')}"
        for n in range(12)
        for s in "ab"
        for kind in ("easy", "hard")
    ]
    (path := tmp_path / "j.csv").write_text("\n".join(["item,system,worker,kind,score", *rows]))
    options = [
        "--item",
        "item",
        "--system",
        "system",
        "--worker",
        "worker",
        "--rating",
        "score",
        "--split",
        "kind",
    ]
    call_command("import_judgments", "old", path, *options)
    found = report("old", "--by", "split")["subgroups"]["comparisons"]
    assert [(row["group"], row["difference"], row["ahead"]) for row in found] == [
        ("easy", 0, None),
        ("hard", 1, "a"),
    ]
