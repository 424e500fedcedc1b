import html
import re
from statistics import stdev

import pytest
from django.template import Context, Template

from analysis.power.assumptions import settled_by
from evalsite.corpus.models import Dataset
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


@pytest.mark.parametrize("measure", ["task_success", "quality", "click_success"])
def test_a_quote_has_a_currency_and_starts_a_study_that_costs_as_much(researcher, blocks, measure):
    quote = researcher.get("/planner/", {"measure": measure, "targets": 3, "judgments": 5})
    assert "Cost, with fees (USD)" in quote.text
    start = researcher.get(quote.context["starts"][3]).context
    asked = start["planned"] | {"preset": start["chosen"], "dataset": Dataset.objects.get().pk}
    form = researcher.get("/new/", asked).context["form"]
    assert [form[key].value() for key in ("targets", "judgments", "practice", "checks")] == [3, 5, 2, 4]
    keys = {key: value for key, value in form.initial.items() if key in form.of_task.shape.model_fields}
    drafted = form.of_task.shape(**keys | {"splits": ["testA"], "systems": ["alpha", "beta"]})
    priced = researcher.get("/planner/", settled_by(drafted.model_dump()) | {"targets": 3})
    assert priced.context["answer"].figures == quote.context["answer"].figures


def test_a_quote_takes_another_currency_and_no_checks(analyst):
    page = analyst.get("/planner/", {"currency": "gbp", "practice": 0, "checks": 0}).text
    assert "Cost, with fees (GBP)" in page
    assert "practice: 0, checks: 0" in page
    assert "/new/?" not in page


def test_a_size_that_detects_nothing_says_so_in_words():
    assert "<dd>No gap is large enough</dd>" in card(design(targets=2).model_dump())
