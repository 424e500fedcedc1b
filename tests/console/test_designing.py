import re
import tomllib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalsite.corpus.models import Dataset
from evalsite.crowd import lifecycle
from evalsite.game.models import Game
from evalsite.studies.models import Study
from tests import crowd, samples


@pytest.fixture
def blocks(db, tmp_path):
    crowd.import_blocks(tmp_path)
    return Dataset.objects.get()


def as_sent(page, **changes):
    """What a browser would send for the page's form."""
    form = page.context["form"]
    sent = {"preset": form.task, "dataset": form.dataset.pk}
    for key, name in page.context["form"].carried():
        sent.setdefault(key, []).append(name)
    for field in form:
        if (value := field.value()) is not None and value is not False:
            sent[field.name] = value.replace("\n", "\r\n") if isinstance(value, str) else value
    return sent | changes


def preset(client, dataset, task="locate"):
    return client.get("/new/", {"preset": task, "dataset": dataset.pk})


@pytest.mark.parametrize("task", ["locate", "game"])
def test_a_preset_is_saved_and_opened_as_it_stands_with_practice_and_checks(researcher, blocks, task):
    saved = researcher.post("/new/", as_sent(preset(researcher, blocks, task), name="a b?"), follow=True)
    assert b"What it needs" in saved.content
    assert researcher.post("/studies/a%20b%3F/draft/open/").url == "/studies/a%20b%3F/"
    made = (Game if task == "game" else Study).objects.get()
    assert (made.state, made.design["practice"], made.design["checks"]) == ("open", 2, 4)
    researcher.post("/studies/a%20b%3F/draft/delete/")
    made.refresh_from_db()


def test_too_few_references_turn_checks_off_and_say_so(researcher, db, tmp_path):
    crowd.import_blocks(tmp_path, pictures=4)
    form = preset(researcher, Dataset.objects.get()).context["form"]
    assert form["checks"].value() == 0
    assert "too few human references" in form["checks"].help_text


@pytest.mark.parametrize(
    ("field", "typed"),
    [("quorum", "9"), ("targets", "999"), ("name", "a/b"), ("q1_name", "No Good"), ("iou", "7")],
)
def test_an_error_stands_beside_its_field_and_nothing_is_saved(researcher, blocks, field, typed):
    form = researcher.post("/new/", as_sent(preset(researcher, blocks), **{field: typed})).context["form"]
    assert (list(form.errors), form[field].value()) == ([field], typed)
    assert not Study.objects.exists()


def test_editing_copying_and_reloading_the_file_change_nothing_else(researcher, blocks):
    question = {"name": "short", "text": "Short?", "scale": "yes-no", "better": "low"}
    design = crowd.design(systems=["human", "beta"], dropped=[3], reveal_target=False, questions=[question])
    stored = lifecycle.save_draft(design).design.model_dump()
    researcher.post("/studies/pilot/draft/edit/", as_sent(researcher.get("/studies/pilot/draft/edit/")))
    researcher.post("/new/", as_sent(researcher.get("/new/?copy=pilot")))
    file = researcher.get("/studies/pilot/design.toml").content
    assert tomllib.loads(file.decode()) == stored
    loaded = researcher.post("/new/", {"file": SimpleUploadedFile("pilot.toml", file)})
    researcher.post("/new/", as_sent(loaded, name="loaded"))
    names = ["pilot", "pilot-copy", "loaded"]
    assert [s.design for s in Study.objects.order_by("id")] == [stored | {"name": name} for name in names]


def test_a_bad_file_is_explained_beside_its_field(researcher, blocks):
    page = researcher.post("/new/", {"file": SimpleUploadedFile("x.toml", b"name = ")})
    assert "not valid TOML" in page.context["upload"].errors["file"][0]


def test_flagged_targets_come_first_and_can_be_dropped_and_put_back(researcher, blocks, tmp_path):
    rude = lifecycle.save_draft(crowd.design()).drawn[2].target.ref_id
    said = [(ref, "the damn one" if str(ref) == rude else samples.colour_of(ref)) for ref in range(24)]
    crowd.add_system(tmp_path, "rude", said)
    lifecycle.save_draft(crowd.design(systems=["alpha", "rude"]))
    address = "/studies/pilot/draft/review/"
    assert re.findall(r'name="drop" value="(\d+)"', researcher.get(address).text)[0] == rude
    after = researcher.post(address, {"action": "flagged"}, follow=True)
    assert Study.objects.get().design["dropped"] == [rude]
    assert [card["exhibit"].replaces for card in after.context["cards"]] == [True, False, False, False]
    researcher.post(address, {"action": "restore", "restore": rude})
    assert "dropped" not in Study.objects.get().design


def test_a_review_makes_as_many_queries_however_many_targets_it_shows(researcher, blocks):
    counts = set()
    for targets in (2, 10):
        lifecycle.save_draft(crowd.design(targets=targets))
        with CaptureQueriesContext(connection) as queries:
            researcher.get("/studies/pilot/draft/review/")
        counts.add(len(queries))
    assert len(counts) == 1


def test_an_analyst_reads_a_draft_and_a_researcher_deletes_it(researcher, analyst, blocks):
    lifecycle.save_draft(crowd.design())
    assert "/draft/" not in analyst.get("/studies/pilot/draft/").text
    researcher.post("/studies/pilot/draft/delete/")
    assert not Study.objects.exists()


def test_saving_loses_neither_a_drop_made_meanwhile_nor_another_draft(researcher, blocks):
    for name in ("mine", "theirs"):
        researcher.post("/new/", as_sent(preset(researcher, blocks), name=name, targets=3, batch=3))
    tab = as_sent(researcher.get("/studies/mine/draft/edit/"))
    dropped = researcher.get("/studies/mine/draft/review/").context["cards"][0]["exhibit"].name
    researcher.post("/studies/mine/draft/review/", {"action": "drop", "drop": dropped})
    researcher.post("/studies/mine/draft/edit/", tab)
    assert Study.objects.get(name="mine").design["dropped"] == [dropped]
    assert "already a study" in researcher.post("/studies/mine/draft/edit/", tab | {"name": "theirs"}).text
    assert Study.objects.count() == 2
