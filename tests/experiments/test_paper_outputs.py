"""The kinds of output that the papers need, on data whose results can be worked out by hand."""

import math

import pytest
from django.db.models import Value
from django.db.models.functions import Replace

from analysis.attributes.dice import BASELINE, PEOPLE
from analysis.figures.output import drawn
from evalsite.corpus.models import Dataset, Expression, Reference
from evalsite.errors import InputError
from evalsite.experiments.outputs import gradient_variance
from evalsite.experiments.results import make_report
from evalsite.experiments.spec import Spec
from evalsite.jobs.models import TrainedModel
from generators.observer import Observer
from generators.settings import resolve
from tests.analysis.figures.test_charts import words
from tests.crowd import add_sets

MODELS = {"xe": {"features": "geometry"}} | {
    key: {"from": "xe", "objective": "scst"} for key in ("one", "two")
}
SYSTEMS = {
    "sets": {"model": "xe", "decoder": "sample", "n": 2, "vary": {"temperature": [0.1, 0.9]}},
    "single": {"model": "xe", "decoder": "sample", "vary": {"temperature": [0.1]}},
    "plain": {"model": "xe"},
    "people": {"imported": "human"},
}


def spec_with(section="figures", known=SYSTEMS, **keys):
    datasets = [{"name": "blocks", "splits": ["testA"]}]
    given = {"name": "x", "seeds": [1, 2], "datasets": datasets, "models": MODELS, "systems": known}
    return Spec.model_validate(given | {section: [{"name": "out"} | keys]})


def made(spec):
    spec.outputs[0].check(spec)
    return spec.outputs[0].make(spec, Observer())


def test_gradient_variance_is_averaged_over_seeds_and_like_models_stay_apart(blocks, monkeypatch):
    start = resolve({"features": "geometry"}, targets=9)
    settings = resolve({"objective": "scst", "samples": 1}, targets=9, start=start).model_dump()
    variances = {"x-one-s1": [1, 4], "x-one-s2": [3, 4], "x-two-s1": [10, None], "x-two-s2": [20, None]}
    for name in variances:
        TrainedModel.objects.create(dataset=Dataset.objects.get(), name=name, key=name, settings=settings)

    def history(folder):
        return [{"epoch": at, "gradient_variance": each} for at, each in enumerate(variances[folder.name], 1)]

    monkeypatch.setattr(gradient_variance, "read_history", history)
    found = made(spec_with(kind="gradient-variance", models=["one", "two"]))
    rows = [[row[key] for key in ("variance", "sd", "lowest", "highest")] for row in found.summary["epochs"]]
    assert rows == [[2, math.sqrt(2), 1, 3], [4, 0, 4, 4], [15, math.sqrt(50), 10, 20], [None] * 4]
    printed = words(found.charts[0])
    assert all(each in printed for each in ["SCST, 1 sample (one)", "SCST, 1 sample (two)", "2 seeds"])


def test_diversity_is_0_for_repeats_and_1_for_sets_that_share_nothing(blocks, tmp_path):
    same, apart = ["a b c d {}"] * 2, ["a b c d", "e f g h"]
    for seed, value, wordings in [(1, 0.1, same), (2, 0.1, same), (1, 0.9, same), (2, 0.9, apart)]:
        add_sets(tmp_path, f"x-sets-s{seed} sample:temperature={value}", wordings)
    found = made(spec_with(kind="diversity", systems=["sets"], tradeoff=True))
    ends = ["", "_sd", "_lowest", "_highest"]
    low, high = ([point[f"self_cider{end}"] for end in ends] for point in found.summary["points"])
    assert (low, high) == (pytest.approx([0] * 4), pytest.approx([0.5, math.sqrt(0.5), 0, 1]))
    assert [chart.name for chart in found.charts] == ["out", "out_tradeoff"]
    assert "0.000 at 0.1 and 0.500 at 0.9" in found.charts[0].alt
    assert all("Random sampling" in words(chart) and "24 targets" in words(chart) for chart in found.charts)


def test_dice_counts_shared_omissions_and_keeps_published_figures_apart(blocks, tmp_path):
    """People say a type and a colour. One seed does too, and the other adds a size."""
    Reference.objects.filter(text__endswith="one").update(text=Replace("text", Value("one"), Value("block")))
    add_sets(tmp_path, "x-plain-s1", ["{} block"])
    add_sets(tmp_path, "x-plain-s2", ["big {} block"])
    published = [{"source": "K", "system": "plain", "figures": {"CLEF": {"all": {"mention": 0.827}}}}]
    found = made(spec_with("tables", kind="dice", systems=["plain"], published=published))
    cells = {(cell["system"], cell["score"]): cell["value"] for cell in found.summary["cells"]}
    assert [cells[each, "mention"] for each in (PEOPLE, BASELINE, "plain")] == [1, 3 / 4, (1 + 3 / 4) / 2]
    assert [cells[BASELINE, "names"], cells["plain", "names"]] == pytest.approx([2 / 3, (1 + 4 / 5) / 2])
    assert [each["value"] for each in found.summary["published_apart"]] == [0.827]
    assert {each["b"] for each in found.summary["comparisons"]} == {BASELINE}


def test_dice_pairs_the_runs_of_one_model_and_claims_no_luck_of_training_for_rules(blocks, tmp_path):
    systems = {"plain": {"model": "xe"}, "tuned": {"model": "one"}, "rule": {"speaker": "voa", "seeds": [1]}}
    for name in ("plain-s1", "plain-s2", "tuned-s1", "tuned-s2", "rule-s1"):
        add_sets(tmp_path, f"x-{name}", ["{} block"])
    found = made(spec_with("tables", systems, kind="dice", systems=["plain", "tuned"]))
    assert {(each["a"], each["b"]) for each in found.summary["comparisons"] if each["paired"]} == {
        ("tuned", "plain")
    }
    notes = made(spec_with("tables", systems, kind="dice", systems=["rule"])).tables[0].notes
    assert "luck" not in " ".join(notes)


def test_attributes_can_be_told_apart_in_grey_and_their_signature_follows_the_texts(blocks, tmp_path):
    spec = spec_with(kind="attributes", systems=["plain"], show=["attributes"])
    spec = spec.model_copy(update={"seeds": [1]})
    add_sets(tmp_path, "x-plain-s1", ["{} block"])
    (chart,) = make_report(spec, Observer()).charts.values()
    with drawn(chart) as figure:
        assert len({bar.get_hatch() for bar in figure.axes[0].patches}) == 2
    Expression.objects.update(text="big block")
    assert make_report(spec, Observer()).charts[chart.name].signature != chart.signature


def test_attributes_pool_the_seeds(blocks, tmp_path):
    add_sets(tmp_path, "x-plain-s1", ["{} block"])
    add_sets(tmp_path, "x-plain-s2", ["big {} block"])
    found = made(spec_with(kind="attributes", systems=["plain"], labels={"plain": "Ours"}))
    shares = {
        (r["system"], r["attribute"]): (r["n"], r["estimate"]) for r in found.summary["blocks"]["attributes"]
    }
    assert [shares["Ours", "size"], shares["Ours", "colour"], shares["human", "size"]] == [
        (48, 0.5),
        (48, 1),
        (48, 0),
    ]
    assert [each.name for each in found.tables] == [each.name for each in found.charts]
    assert "pooled" in found.charts[0].notes[-1]


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ({"kind": "gradient-variance", "models": ["xe"]}, "the model xe has neither"),
        ({"kind": "diversity", "systems": ["plain"]}, "with `vary`"),
        ({"kind": "diversity", "systems": ["single"]}, "2 or more"),
        ({"kind": "diversity", "systems": ["sets", "sets"]}, "called 'sets'"),
        ({"kind": "diversity", "systems": ["sets"], "labels": {"set": "A"}}, "label for 'set'"),
        ({"kind": "attributes", "systems": ["sets"]}, "without `vary`"),
        ({"kind": "attributes", "systems": ["people"]}, "always shown"),
        ({"kind": "dice", "systems": ["people"], "section": "tables"}, "rows for people"),
    ],
)
def test_what_could_not_be_made_is_refused_beforehand(keys, error):
    spec = spec_with(**keys)
    with pytest.raises(InputError, match=error):
        spec.outputs[0].check(spec)
