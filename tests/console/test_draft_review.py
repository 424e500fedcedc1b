"""Reviewing, dropping and editing a draft, for studies and games alike."""

import pytest
from django.core.management import call_command

from evalsite.audit.models import Action
from evalsite.console.drafts.views import review
from evalsite.crowd import lifecycle
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from evalsite.game.design import GameDesign
from evalsite.jobs import runner, states
from evalsite.jobs.tasks import open_draft
from tests import crowd
from tests.console.test_designing import as_sent

pytestmark = pytest.mark.usefixtures("blocks")
DRAFT = "/studies/pilot/draft/"
REVIEW, EDIT, OPEN = (f"{DRAFT}{page}/" for page in ("review", "edit", "open"))


@pytest.fixture(params=["study", "game"])
def noun(request, blocks, monkeypatch):
    """A draft of four targets, which are reviewed two to a page."""
    monkeypatch.setattr(review, "PAGE", 2)
    game = GameDesign(name="pilot", dataset="blocks", systems=["alpha"], targets=4)
    lifecycle.save_draft(game if request.param == "game" else crowd.design())
    return request.param


def names_on(page):
    return [card["exhibit"].name for card in page.context["cards"]]


def reword(tmp_path):
    crowd.add_system(tmp_path, "alpha", [(ref, "never read") for ref in range(24)], replace=True)


def test_ticks_on_two_pages_are_both_dropped_and_the_page_stays(researcher, noun):
    first = names_on(researcher.get(REVIEW))[0]
    page = researcher.post(REVIEW, {"drop": first, "page": 2}, follow=True)
    assert f'<input type="hidden" name="drop" value="{first}">' in page.text
    assert "dropped" not in find("pilot").design
    both = [first, names_on(page)[0]]
    assert f'value="{first}" checked' in researcher.post(REVIEW, {"drop": both, "page": 1}, follow=True).text
    assert researcher.post(f"{REVIEW}?page=2", {"drop": both, "action": "ticked"}).url == f"{REVIEW}?page=2"
    assert find("pilot").design["dropped"] == sorted(both)


def test_changed_text_must_all_be_shown_before_the_draft_opens(researcher, noun, tmp_path):
    researcher.get(REVIEW)
    reword(tmp_path)
    with pytest.raises(InputError, match=r"since its review: 4, such as .*'never read'.*--skip-review"):
        call_command(noun, "open", "pilot")
    first = researcher.get(REVIEW)
    assert first.text.count(">Changed<") == 2
    assert "since its review: 2. Review the stimuli" in researcher.post(OPEN, follow=True).text
    assert len({*names_on(first), *names_on(researcher.get(REVIEW, {"page": 2}))}) == 4
    researcher.post(OPEN)
    assert (find("pilot").state, find("pilot").reviewed) == ("open", {})


def test_a_draft_that_nobody_reviewed_opens_with_its_new_text(noun, tmp_path):
    reword(tmp_path)
    assert lifecycle.open_subject("pilot").state == "open"


def test_the_job_refuses_text_that_changed_while_it_worked(researcher, noun, tmp_path, monkeypatch):
    researcher.get(REVIEW)
    monkeypatch.setattr(open_draft, "AT_ONCE", -1)
    monkeypatch.setattr(lifecycle.Opening, "prepare", lambda *_: reword(tmp_path))
    job = open_draft.open_or_queue(find("pilot"), "/")
    finish = open_draft.open_draft(states.claim(job.pk, foreground=False), runner.Observer())
    with pytest.raises(InputError, match="since its review: 4"):
        finish()
    assert find("pilot").state == "draft"


def test_an_opening_does_not_freeze_text_that_was_replaced_and_reviewed_meanwhile(researcher, noun, tmp_path):
    opening = lifecycle.plan_opening(find("pilot"))
    reword(tmp_path)
    researcher.get(REVIEW)
    with pytest.raises(InputError, match="changed while it was being opened"):
        opening.finish()


def test_changes_can_be_waved_through_and_that_is_logged(researcher, noun, tmp_path):
    stale = researcher.get(REVIEW).context["version"]
    reword(tmp_path)
    refused = researcher.post(REVIEW, {"action": "accept", "version": stale}, follow=True)
    assert "nothing was accepted" in refused.text
    if noun == "study":
        researcher.post(REVIEW, {"action": "accept", "version": refused.context["version"]})
    call_command(noun, "open", "pilot", *["--skip-review"] * (noun == "game"))
    assert Action.objects.get(text__contains="without a review").text.endswith(": 2.")


def test_a_whole_picture_is_dropped_and_the_draft_shrinks_in_the_same_step(researcher, noun):
    everything = {"study": 12, "game": 24}[noun]
    keys = {"name": "pilot", "dataset": "blocks", "targets": everything}
    lifecycle.save_draft(crowd.design(**keys) if noun == "study" else GameDesign(**keys))
    first = names_on(researcher.get(REVIEW))[0]
    page = researcher.post(REVIEW, {"action": "pictures", "drop": first}, follow=True)
    design, left = find("pilot").design, everything * 11 // 12
    assert (len(design["dropped"]), design["targets"], design.get("batch", left)) == (2, left, left)
    assert f"targets from {everything} to {left}" in page.text


def test_a_replacement_in_the_same_picture_is_pointed_out(researcher):
    lifecycle.save_draft(crowd.design(targets=12))
    page = researcher.post(REVIEW, {"drop": names_on(researcher.get(REVIEW))[0]}, follow=True)
    assert "A replacement is in the same picture" in page.text


def test_fewer_targets_shrink_a_batch_that_was_left_alone(researcher):
    lifecycle.save_draft(crowd.design())
    tab = as_sent(researcher.get(EDIT), targets=2)
    assert list(researcher.post(EDIT, tab | {"batch": 3}).context["form"].errors) == ["batch"]
    researcher.post(EDIT, tab)
    assert find("pilot").design["batch"] == 2


def test_an_older_tab_overwrites_nothing_until_it_is_told_to(researcher, noun):
    tab = as_sent(researcher.get(EDIT))
    researcher.post(EDIT, tab | {"consent": "As the board approved it."})
    page = researcher.post(EDIT, tab | {"title": "Typed later"})
    assert "differs from yours in: Title, Consent." in page.text
    assert researcher.post(EDIT, as_sent(page)).status_code == 409
    assert find("pilot").design["consent"] == "As the board approved it."
    researcher.post(EDIT, as_sent(page, version=[tab["version"], page.context["newer"]]))
    assert find("pilot").design["title"] == "Typed later"


def test_a_save_that_is_overtaken_is_refused_under_the_lock():
    lifecycle.save_draft(crowd.design())
    read = find("pilot")
    lifecycle.save_draft(crowd.design(consent="Newer."))
    with pytest.raises(InputError, match="meanwhile"):
        lifecycle.save_draft(crowd.design(seed=2), read)


def test_a_renamed_draft_keeps_its_review_and_is_logged_as_renamed(researcher, noun):
    researcher.get(REVIEW)
    before = find("pilot")
    researcher.post(EDIT, as_sent(researcher.get(EDIT), name="main"))
    assert (find("main").pk, find("main").reviewed) == (before.pk, before.reviewed)
    assert find("main").design["name"] == "main"
    [line] = Action.objects.filter(text__contains="pilot")
    assert (line.subject, line.text.split()[0]) == ("main", "Renamed")


def test_a_preview_does_not_say_that_answers_are_saved(researcher, noun):
    assert "are saved" not in researcher.get(f"{DRAFT}preview/").text
