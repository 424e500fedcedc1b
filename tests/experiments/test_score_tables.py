import json
import pickle
import random
import re
import subprocess
from statistics import mean, stdev

import pytest
from django.template.loader import render_to_string
from statsmodels.stats.multitest import multipletests

from analysis.experiments.folder import write_experiment
from analysis.formats import render
from analysis.scores.cider_d import CiderD
from analysis.writeup.formats import to_markdown
from evalsite.corpus.models import Dataset
from evalsite.corpus.system_scores import score_systems
from evalsite.errors import InputError
from evalsite.experiments.results import make_report
from evalsite.experiments.spec import Spec
from evalsite.jobs.models import TrainedModel
from generators.observer import Observer
from generators.settings import resolve
from tests import samples
from tests.analysis.formats.test_latex import needs_tex
from tests.analysis.scores.java import fake_java
from tests.crowd import add_system, import_blocks

PICTURES, SEEDS = 40, (1, 2, 3)
SKILLS = {"base": 0.3, "tuned": 0.9, "other": 0.35}
"""How often each system names the right colour."""
LABEL = r"R&D_50% \input{x} <b>"
ROWS = [
    {"system": "base", "label": LABEL},
    {"system": "other", "against": ["base"]},
    {"system": "tuned", "against": ["base", "other"]},
]
PUBLISHED = [
    {"source": "Smith (2020)", "system": "base", "figures": {"Blocks+": {"testA": {"cider": 9.125}}}},
    {
        "source": "Jones (2017)",
        "label": "theirs",
        "figures": {"Blocks+": {"testA": {"cider": 8.5, "meteor": 0.25}, "val": {"cider": 7.5}}},
    },
]


@pytest.fixture
def stored(db, tmp_path):
    import_blocks(tmp_path, PICTURES, ("testA", "testB"))
    chance = random.Random(1)
    for key, skill in SKILLS.items():
        for seed in SEEDS:
            said = [
                (
                    ref,
                    f"{samples.colour_of(ref + (chance.random() > skill))} block"
                    + " here" * (ref % 3 == seed),
                )
                for ref in range(2 * PICTURES)
            ]
            add_system(tmp_path, f"x-{key}-s{seed}", said)


def spec_of(*tables, published_as=None, **keys):
    return Spec.model_validate(
        {
            "name": "x",
            "seeds": SEEDS,
            "datasets": [{"name": "blocks", "splits": ["testA", "testB"], "published_as": published_as}],
            "models": {"base": {}, "tuned": {"from": "base", "objective": "scst"}, "other": {}},
            "systems": {key: {"model": key} for key in SKILLS}
            | {key: {"imported": key} for key in ("human", "alpha", "few")}
            | {"hot": {"model": "base", "decoder": "sample", "vary": {"temperature": [0.5, 1]}}},
            "tables": [{"name": "t", "kind": "scores", "rows": ROWS} | each for each in tables or [{}]],
        }
        | keys
    )


def report_of(*tables, **keys):
    return make_report(spec_of(*tables, **keys), Observer())


def trained(key, seed, best_epoch=1, **given):
    start = resolve({"features": "geometry", "epochs": 2}, targets=9)
    settings = start.model_copy(update=given).model_dump(mode="json")
    name, summary = f"x-{key}-s{seed}", {"best_epoch": best_epoch}
    TrainedModel.objects.create(
        dataset=Dataset.objects.get(), name=name, key=name, settings=settings, summary=summary
    )


def results(report):
    return report.summary["outputs"]["t"]["results"]


def test_a_cell_is_the_mean_and_spread_of_what_score_gives_each_run(stored):
    report = report_of({"scores": ["cider", "bleu1", "length"]})
    names = [f"x-tuned-s{seed}" for seed in SEEDS]
    theirs = score_systems("blocks", names, "testB").summary["systems"]
    for score, label, digits in (("cider", "CIDEr", 3), ("bleu1", "BLEU-1", 3), ("length", "Words", 2)):
        values = [theirs[name][score] for name in names]
        expected = f"{mean(values):.{digits}f} \xb1 {stdev(values):.{digits}f}"
        assert report.tables["t"].shown[f"blocks testB {label}"][2].startswith(expected)
        own = report.tables["t_runs"].data.query("system == 'tuned' and split == 'testB' and score == @score")
        assert dict(zip(own["stored_as"], own["value"], strict=True)) == pytest.approx(
            dict(zip(names, values, strict=True))
        )


def test_with_one_seed_the_test_is_that_of_score_and_the_table_says_what_it_leaves_out(stored):
    report = report_of({"scores": ["cider"]}, seeds=[2])
    theirs = score_systems("blocks", ["x-tuned-s2", "x-other-s2", "x-base-s2"], "testA").summary[
        "comparisons"
    ]
    theirs = {(each["a"], each["b"]): each for each in theirs if each["metric"] == "cider"}
    for ours in results(report)["comparisons"][:3]:
        same = theirs[f"x-{ours['a']}-s2", f"x-{ours['b']}-s2"]
        keys = ["difference", "low", "high", "p", "p_holm", "p_classical"]
        assert [ours[key] for key in keys] == pytest.approx([same[key] for key in keys])
    assert "luck of training is left out" in report.tables["t"].notes[0]
    assert "\xb1" not in report.to_text()


@pytest.mark.parametrize(("family", "size"), [("column", 3), ("table", 12)])
def test_marks_intervals_and_p_agree_after_holms_correction(stored, family, size):
    report = report_of({"family": family})
    comparisons, table = results(report)["comparisons"], report.tables["t"]
    first = comparisons[:size]
    expected = multipletests([each["p"] for each in first], method="holm")[1]
    assert [each["p_holm"] for each in first] == pytest.approx(expected)
    assert {each["differs"] for each in comparisons} == {True, False}
    cells = table.data.set_index(["system", "split", "score"])
    for each in comparisons:
        a, b = (cells.loc[each[side], each["split"], each["score"]] for side in "ab")
        marked = {"base": "*", "other": "\N{DAGGER}"}[each["b"]] in a["marks"]
        assert marked == (each["p_holm"] < 0.05) == (each["low"] > 0 or each["high"] < 0)
        assert each["difference"] == pytest.approx(a["value"] - b["value"])
        assert each["paired"] == ((each["a"], each["b"]) == ("tuned", "base"))
    assert "".join(table.shown.iloc[1:].to_numpy().ravel()).count("*") == sum(
        each["differs"] for each in comparisons if each["b"] == "base"
    )


def test_unequal_seeds_imported_systems_and_missing_targets(stored, tmp_path):
    add_system(tmp_path, "few", [(ref, "block") for ref in range(2, 2 * PICTURES)])
    rows = [{"system": "base"}, {"system": "few"}, {"system": "human"}]
    rows.append({"system": "tuned", "against": ["base", "few", "human"]})
    models = {"base": {}, "tuned": {"from": "base", "seeds": [3, 1]}, "other": {}}
    report = report_of({"rows": rows, "scores": ["cider", "length"]}, models=models)
    found = [each for each in results(report)["comparisons"] if each["split"] == "testA"]
    assert [(each["score"], each["b"], each["runs_b"]) for each in found] == [
        *[("cider", "base", 3), ("cider", "few", 1)],
        *[("length", "base", 3), ("length", "few", 1), ("length", "human", 1)],
    ]
    assert {(each["n"], each["runs_a"], each["paired"]) for each in found} == {(PICTURES - 2, 2, False)}
    assert report.tables["t"].shown.iloc[2].tolist()[:3] == ["human", "\N{EN DASH}", "2.50"]
    notes = " ".join(report.tables["t"].notes)
    assert "blocks testA: Left out for every system: 2 of 40 targets (few lacks 2)." in notes
    assert "3 for base; 2 for tuned" in notes


def test_a_fine_tuning_that_kept_epoch_0_is_named_and_does_not_differ_from_its_start(stored, tmp_path):
    for seed in SEEDS:
        trained("tuned", seed, best_epoch=int(seed == 2))
        said = [(ref, "red block" + " here" * (ref % 3 == seed)) for ref in range(2 * PICTURES)]
        for key in ("base", "tuned"):
            add_system(tmp_path, f"x-{key}-s{seed}", said, replace=True)
    rows = [{"system": "base"}, {"system": "tuned", "group": "LSTM", "label": "SCST", "against": ["base"]}]
    report = report_of({"rows": rows}, {"name": "u", "rows": rows[:1]})
    (warning,) = report.tables["t"].warnings
    assert "starting model unchanged" in warning
    assert warning.endswith(": LSTM (SCST), seeds 1 and 3 on blocks.")
    assert warning in to_markdown(report.write_up)
    assert not report.tables["u"].warnings
    assert {(each["difference"], each["differs"]) for each in results(report)["comparisons"]} == {(0, False)}
    assert "no spread to test" in " ".join(report.tables["t_differences"].notes)


def test_the_write_up_says_each_thing_once(stored):
    trained("base", 1)
    trained("other", 1, width=32)
    trained("tuned", 1, objective="scst", samples=5)
    report = report_of({}, {"name": "u", "scores": ["cider"]})
    text = to_markdown(report.write_up)
    assert (
        "other was trained from scratch, with the settings of base but width 32.\n\nThe model tuned" in text
    )
    assert "settings of base but objective scst, reward cider, samples 5 and sharpen 1." in text
    assert [text.count(each) for each in ("learning rate", "Holm", "testA, 40", "baseline")] == [1, 1, 1, 0]
    gaps = [
        c for c in results(report)["comparisons"] if c["paired"] and (c["b"], c["score"]) == ("base", "bleu1")
    ]
    said = " and ".join(f"{each['difference']:.3f} on blocks {each['split']}" for each in gaps)
    assert f", tuned is higher in BLEU-1, by {said}; not shown to differ elsewhere." in text
    page = render_to_string("console/results/prose.html", {"prose": report.write_up.methods})
    assert page.count("</p><p>") == 3


def test_a_varied_system_has_a_row_for_each_value(stored, tmp_path):
    spec = spec_of({"rows": [{"system": "alpha"}, {"system": "hot", "against": ["alpha"]}]}, seeds=[1])
    for each, words in zip(spec.stored_systems("hot"), ("block", "red block"), strict=True):
        add_system(tmp_path, each.name, [(ref, words) for ref in range(2 * PICTURES)])
    shown = make_report(spec, Observer()).tables["t"].shown
    assert shown["System"].tolist() == ["alpha", "hot, temperature 0.5", "hot, temperature 1"]
    # One word of two is as near as the references come: the penalty is exp(1 - 2).
    assert shown["blocks testA BLEU-1"][1].startswith("0.368")


def test_published_figures_are_labelled_placed_and_never_tested(stored):
    report = report_of({"published": PUBLISHED, "notes": ["Ours has no pictures."]}, published_as="Blocks+")
    main, apart = report.tables["t"], report.tables["t_published"]
    assert main.shown.iloc[[0, 2], :4].to_numpy().tolist() == [
        ["theirs", "published [2]", "8.500", "\N{EN DASH}"],
        [LABEL, "published [1]", "9.125", "\N{EN DASH}"],
    ]
    assert apart.shown.to_dict("records") == [
        {
            "System": "theirs",
            "Source": "published",
            "Blocks+ testA METEOR": "0.250",
            "Blocks+ val CIDEr": "7.500",
        }
    ]
    assert main.data.query("published")["source"].tolist() == ["Jones (2017)", "Smith (2020)"]
    for format in ("csv", "md", "tex"):
        assert all(
            each in render(main, format).decode() for each in ("Smith (2020)", "Ours has no pictures.")
        )
    assert results(report)["comparisons"] == results(report_of())["comparisons"]
    assert "tokenizer" in main.signature
    assert "tokenizer" not in apart.signature


def test_published_figures_of_another_dataset_never_stand_under_ours(stored):
    report = report_of({"published": PUBLISHED})
    assert "9.125" not in report.tables["t"].to_text()
    assert report.tables["t_published"].shown["Blocks+ testA CIDEr"].tolist() == ["9.125", "8.500"]


def test_each_system_is_scored_once_and_a_failing_java_is_started_once(stored, tmp_path, monkeypatch):
    calls, score = [], CiderD.score
    monkeypatch.setattr(CiderD, "score", lambda self, texts: calls.append(1) or score(self, texts))
    fake_java(tmp_path, monkeypatch, f"echo started >> {tmp_path / 'starts'}; echo no heap")
    report = report_of({"scores": ["cider", "meteor"]}, {"name": "u", "scores": ["meteor", "bleu1"]})
    assert len(calls) == 2 * len(SKILLS) * len(SEEDS)
    assert (tmp_path / "starts").read_text() == "started\n"
    for table in (report.tables["t"], report.tables["u"]):
        assert set(table.shown["blocks testA METEOR"]) == {"\N{EN DASH}"}
        assert "METEOR is left empty. METEOR failed: Java stopped (no heap)." in table.notes
        assert "meteor:none" in table.signature


def test_the_signature_follows_every_expression(stored, tmp_path):
    before = report_of().summary["signature"]
    assert report_of().summary["signature"] == before
    add_system(tmp_path, "x-other-s3", [(ref, "block") for ref in range(2 * PICTURES)], replace=True)
    assert report_of().summary["signature"] != before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"scores": ["rouge"]}, "cannot have 'rouge'. Choose from: bleu1"),
        ({"scores": ["cider", "cider"]}, "twice"),
        ({"datasets": ["coco"]}, "cannot have 'coco'"),
        ({"rows": [{"system": "base"}, {"system": "base", "label": "again"}]}, "'base' twice"),
        ({"rows": [{"system": "base"}, {"system": "other", "label": "base"}]}, "'base' twice"),
        ({"rows": [{"system": "base", "against": ["base"]}]}, "against of base cannot have 'base'"),
        ({"rows": [{"system": "hot"}, {"system": "base", "against": ["hot"]}]}, "cannot have 'hot'"),
        ({"rows": [{"system": "base", "against": ["other"]}, ROWS[1]]}, "'base against other' twice"),
        ({"published": [PUBLISHED[0] | {"system": "alpha"}]}, "not one row of the table"),
        ({"published": [PUBLISHED[1] | {"label": ""}]}, "needs a `label`"),
        ({"published": [PUBLISHED[1] | {"figures": {"A": {"testA": {"CIDEr": 1}}}}]}, "'CIDEr', which is no"),
    ],
)
def test_a_table_that_cannot_be_made_is_refused_beforehand(keys, message):
    spec = spec_of(keys)
    with pytest.raises(InputError, match=re.escape(message)):
        spec.tables[0].check(spec)


def test_pages_group_the_columns_and_keep_labels_as_text(stored):
    page = render_to_string("console/table.html", {"table": report_of().tables["t"]})
    assert re.findall(r'<th scope="col" colspan="(\d)">(\w+)', page) == [
        ("4", "blocks"),
        ("2", "testA"),
        ("2", "testB"),
    ]
    assert "&lt;b&gt;" in page


@needs_tex
def test_the_folder_compiles(stored, tmp_path):
    trained("base", 1, epochs=7)
    out = tmp_path / "out"
    table = {"published": PUBLISHED, "scores": ["cider", "bleu1", "length"]}
    report = report_of(table, title=LABEL, warning="A rehearsal.", published_as="Blocks+")
    paths = write_experiment(pickle.loads(pickle.dumps(report)), out)
    assert {path for path in out.rglob("*") if path.is_file()} == set(paths)
    assert json.loads((out / "experiment.json").read_text()) == report.summary

    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "experiment"]
    run = subprocess.run(command, cwd=out, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert not re.findall("Overfull.*|Float too large.*", run.stdout)
    text = " ".join(subprocess.check_output(["pdftotext", "experiment.pdf", "-"], cwd=out).decode().split())
    said = [LABEL, "9.125", "7.500", "epochs 7", "fine-tuned from base", "is higher in BLEU-1, by"]
    assert [each for each in said if each not in text] == []
    assert text.count("A rehearsal.") >= 2 + len(report.tables)
