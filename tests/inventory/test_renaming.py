"""A rename changes labels, and no result or digest."""

import json

import pytest

from analysis.studies.folder import read_folder
from evalsite.audit.models import Action
from evalsite.corpus.models import Dataset, System
from evalsite.corpus.outputs import store_outputs
from evalsite.corpus.score_cache import quick_scores
from evalsite.crowd import lifecycle
from evalsite.game.models import Game
from evalsite.recruiting.models import Posting
from evalsite.reports.collect_game import collect_game
from evalsite.studies.models import Stimulus, Study
from tests import crowd
from tests.inventory.steps import SMALL, finished, names, refusal, run, store

pytestmark = pytest.mark.usefixtures("blocks", "data_only")


def swap():
    for old, new in (("alpha", "spare"), ("beta", "alpha"), ("spare", "beta")):
        run("rename", "system", "blocks", old, new)


def frozen():
    return list(Study.objects.values("design", "digest", "notes")), list(Stimulus.objects.values())


def test_a_system_is_relabelled_everywhere_and_no_digest_changes(researcher, tmp_path):
    crowd.add_sets(tmp_path, "misnamed", ["one {}", "two {}"], pictures=4)
    finished(systems=["misnamed", "beta"])
    before, rows = researcher.get("/studies/pilot/report/?format=json").json(), frozen()
    assert "'misnamed' has further" in before["notes"][0]
    run("rename", "system", "blocks", "misnamed", "new | one")
    crowd.add_system(tmp_path, "misnamed", [(0, "another system")])

    after = researcher.get("/studies/pilot/report/?format=json").json()
    assert after == json.loads(json.dumps(before).replace("misnamed", "new | one"))
    assert frozen() == rows
    run("export", "pilot", "--out", tmp_path / "out")
    assert read_folder(tmp_path / "out").signed() == before["signature"]
    texts = {path.name: path.read_text() for path in (tmp_path / "out").rglob("*.*")}
    assert [name for name, text in texts.items() if "misnamed" in text] == ["study.json"]
    assert json.loads(texts["study.json"])["opened_as"] == {"new | one": "misnamed"}
    for tab in ("/", "/studies/pilot/", "/studies/pilot/report/", "/studies/pilot/write-up/"):
        page = researcher.get(tab).text
        assert ("new | one" in page, "misnamed" in page) == (True, False), tab


def test_a_game_keeps_its_signature_and_plays_on(room):
    table = room(systems=["alpha", "beta"], expressions=0, targets=2)
    table.join().alone().find()
    before = collect_game(table.game)
    swap()
    run("rename", "dataset", "blocks", "bricks")
    after = collect_game(Game.objects.get())
    assert after.signed() == before.signed()
    assert (after.design["systems"], after.design["dataset"]) == (["beta", "alpha"], "bricks")
    assert set(after.expressions.query("text.str.startswith('that')")["system"]) == {"beta"}
    assert table.join().alone().find().refusal is None


def test_kept_scores_do_not_outlive_a_swap(tmp_path):
    crowd.add_system(tmp_path, "alpha", [(ref, "red block") for ref in range(8)], replace=True)

    def scores():
        return quick_scores(Dataset.objects.get(), ["alpha", "beta"], "testA", ()).summary["systems"]

    before = scores()
    swap()
    assert before["alpha"] != before["beta"]
    assert scores()["beta"] == before["alpha"]


def test_a_draft_follows_and_opens():
    lifecycle.save_draft(crowd.design(**SMALL))
    run("rename", "system", "blocks", "alpha", "gamma")
    run("rename", "dataset", "blocks", "bricks")
    run("rename", "study", "pilot", "main")
    design = lifecycle.open_subject("main").design
    assert (design["name"], design["dataset"], design["systems"]) == ("main", "bricks", ["gamma", "beta"])


def test_the_log_and_the_workers_kept_out_follow_a_study():
    study, other = finished(), crowd.opened(name="other", **SMALL)
    Posting.objects.create(study=other, terms={"keep_out": ["pilot"]}, budget_cents=1)
    run("study", "exclude", "pilot", "w0001", "--reason", "careless")
    run("rename", "study", "pilot", "main")
    assert Posting.objects.get().terms == {"keep_out": ["main"]}
    assert list(Action.objects.order_by("pk").values_list("subject", "text")) == [
        ("main", "Excluded w0001: careless"),
        ("main", "Renamed the study 'pilot' to 'main'."),
    ]
    assert Study.objects.get(name="main").join_link == study.join_link


def test_a_sweep_is_renamed_whole_or_not_at_all():
    for name, decoder in (("s greedy", "greedy"), ("s beam", "beam"), ("t beam", "beam")):
        store_outputs(Dataset.objects.get(), name, {"0": ["it"]}, origin={"decoder": decoder})
    assert "already a system of blocks named 't beam'" in refusal("rename", "system", "blocks", "s", "t")
    run("rename", "system", "blocks", "s", "u")
    assert names("systems") == ["alpha", "beta", "t beam", "u beam", "u greedy"]
    run("delete", "system", "blocks", "u *", "--yes")
    assert System.objects.count() == 3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("system blocks alpha Human", "reserved"),
        ("system blocks human people", "own references"),
        ("system blocks alpha beta", "already a system"),
        ("system blocks alpha alpha", "its name already"),
        ("system blocks nobody x", "Choose from: alpha, beta"),
        ("system blocks al* x", "is a pattern"),
        ("dataset blocks greys", "already a dataset"),
        ("study pilot a/b", "no slash"),
    ],
)
def test_a_name_that_will_not_do_is_refused(words, cause):
    store("greys", [1])
    lifecycle.save_draft(crowd.design(**SMALL))
    assert cause in refusal("rename", *words.split())
