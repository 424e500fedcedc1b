import html
import re
from statistics import stdev

import pytest
from django.template import Context, Template

from evalsite.game.design import GameDesign
from tests.crowd import design
from tests.reports.games import heard, said, staged


def card(stored):
    return Template("{% load console %}{% plan_for design %}").render(Context({"design": stored}))


def test_an_analyst_gets_an_answer_and_a_described_curve_at_once(analyst):
    page = analyst.get("/planner/").text
    assert "To detect a gap of 5 points in task success (after the quorum) with 80% power" in page
    assert re.search(r"<desc[^>]*>[\d,]+ targets: \d+%", page)


def test_an_error_opens_its_group_and_keeps_what_was_typed(analyst):
    page = analyst.get("/planner/", {"quorum": 7, "gap": 12}).text
    assert re.search(
        r'<details class="folded" open>\s*<summary>Design.*?cannot be more than the 3', page, re.DOTALL
    )
    assert 'value="12"' in page
    assert "The answer" not in page


@pytest.mark.parametrize(
    "made",
    [
        design(targets=200, judgments=5, quorum=2, systems=["a", "b", "c"], splits=["x", "y"]),
        GameDesign(name="g", dataset="d", splits=["x"], systems=["a", "b"], targets=200, checks=1),
    ],
    ids=["study", "game"],
)
def test_a_designs_card_links_to_a_plan_with_the_same_figures(analyst, made):
    shown = card(made.model_dump())
    link = html.unescape(re.search(r'href="(.*?)"', shown)[1])
    figures = analyst.get(link).context["answer"].figures
    targets, power, gap = list(figures.values())[:3]
    assert re.findall(r"<dd>(.*?)</dd>", shown) == [power[1], gap[1], targets[0]]


def test_a_design_that_compares_nothing_has_no_card():
    assert not card(design(systems=["alpha"]).model_dump()).strip()
    assert not card(GameDesign(name="g", dataset="d").model_dump()).strip()


def test_a_pilot_brings_its_own_measure_and_forgets_another_pilots_systems(analyst, blocks):
    game = staged(systems=["alpha", "beta"], judgments=1)
    for target in range(10):
        heard(said(game, target, "one", "alpha"), 1, "success")
        heard(said(game, target, "other", "beta"), 2, "timeout" if target < 3 else "success")
    response = analyst.get("/planner/", {"pilot": "play", "measure": "task_success", "first": "gone"})
    assert "5 points in click success" in response.text
    assert "A pilot of 10 targets leaves that uncertain" in response.text
    assert response.context["answer"].assumed.measured_sd == pytest.approx(stdev([1] * 3 + [0] * 7))
