"""Adding a wave in the console."""

from html import unescape

from evalsite.corpus.models import Expression
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from tests.crowd import opened

PAGE = "/studies/pilot/extend/"


def test_the_page_shows_a_wave_and_two_clicks_add_it_once(blocks, researcher):
    study = opened(judgments=1)
    assert "Add wave" not in researcher.get(PAGE).text
    assert "“Earlier systems”" in researcher.get(f"{PAGE}?systems=human").text
    page = researcher.get(address := f"{PAGE}?targets=2&systems=human&against=alpha")
    assert "2 new, 4 from earlier waves" in page.text
    assert not study.waves.exists()
    for _ in range(2):
        reply = researcher.post(address, {"digest": page.context["wave"].digest}, follow=True)
        assert "Wave 2 is added" in reply.text
    assert study.waves.count() == 1


def test_offensive_texts_come_first_and_can_be_left_out_and_unseen_ones_are_not_frozen(blocks, researcher):
    study = opened(judgments=1)
    seen = researcher.get(f"{PAGE}?targets=3").context["wave"]
    rude = seen.plan.drawn[-1].target
    Expression.objects.filter(target=rude.id).update(text="the fucking <b>block")
    refused = researcher.post(f"{PAGE}?targets=3", {"digest": seen.digest}, follow=True)
    assert "changed since it was drawn" in refused.text
    assert not study.waves.exists()
    assert refused.context["cards"][0]["exhibit"].name == rude.ref_id
    assert "Flagged" in refused.text
    assert "<b>block" not in refused.text
    assert f"?targets=3&drop={rude.ref_id}" in unescape(refused.text)
    assert "Flagged" not in researcher.get(f"{PAGE}?targets=3&drop={rude.ref_id}").text


def test_many_pictures_are_prepared_by_one_job(blocks, researcher, analyst, monkeypatch):
    monkeypatch.setattr("evalsite.jobs.tasks.open_draft.AT_ONCE", -1)
    study = opened(judgments=1)
    assert analyst.get(PAGE).status_code == 403
    digest = researcher.get(f"{PAGE}?targets=2").context["wave"].digest
    for _ in range(2):
        researcher.post(f"{PAGE}?targets=2", {"digest": digest})
    assert not study.waves.exists()
    runner.run(states.claim(Job.objects.get(kind="open-wave").pk, foreground=True))
    assert study.waves.get().digest == digest
