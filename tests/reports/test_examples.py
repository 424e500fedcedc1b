"""A figure of examples shows the right targets, boxes and texts, and says how they were chosen."""

import random
from collections import Counter
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from matplotlib.font_manager import fontManager
from PIL import Image

from analysis.figures import any_script
from analysis.figures.any_script import Passage
from analysis.figures.output import drawn
from analysis.scores.model_scores import Result
from analysis.spreadsheet import read_csv
from evalsite.corpus.expression_scores import key_of_text, store_results
from evalsite.corpus.models import Dataset, Picture
from evalsite.corpus.outputs import store_outputs
from evalsite.crowd.exclusions import exclude_member
from evalsite.crowd.names import pseudonym
from evalsite.errors import InputError
from evalsite.experiments.spec import Spec
from evalsite.reports.examples.choice import Choice
from evalsite.reports.examples.figure import make_examples
from evalsite.studies.models import Study
from generators.observer import Observer
from tests import samples
from tests.crowd import add_sets, add_system, fill, opened
from tests.reports.games import heard, said, staged
from tests.reports.test_waves_report import add_gamma, finding

PAIR = ["alpha", "beta"]


@pytest.fixture
def dataset(blocks):
    return Dataset.objects.get(name="blocks")


def shown(figure):
    return figure.data["ref_id"].unique().tolist()


def results(figure):
    return list(
        figure.data[["ref_id", "system", "result"]].drop_duplicates().itertuples(index=False, name=None)
    )


def babble(dataset, name, seed, targets=range(24)):
    """Store four words for each target, and give how many of them its references have: 4 times BLEU-1."""
    draw, words = random.Random(seed), ["red", "blue", "block", "the", "one", "left", "big"]
    texts = {str(ref): draw.choices(words, k=4) for ref in targets}
    store_outputs(dataset, name, {ref: [" ".join(own)] for ref, own in texts.items()}, origin={})
    return {ref: len({*own} & {samples.colour_of(ref), "block", "the", "one"}) for ref, own in texts.items()}


@pytest.mark.parametrize("seed", range(2))
def test_the_largest_gaps_are_those_worked_out_by_hand(dataset, seed):
    ours, theirs = babble(dataset, "ours", seed), babble(dataset, "theirs", 10 + seed, range(20))
    gaps = {ref: ours[ref] - theirs[ref] for ref in theirs}
    signs = Counter(np.sign(list(gaps.values())))
    figure = make_examples(dataset, ["ours", "theirs", "human"], Choice(gap=True, score="bleu1", count=24))
    assert shown(figure) == sorted((ref for ref in gaps if gaps[ref] > 0), key=lambda ref: -gaps[ref])
    own = figure.data[figure.data["system"] == "ours"]
    assert own["value"].tolist() == pytest.approx([ours[ref] / 4 for ref in shown(figure)])
    assert "Of the 20 targets of blocks (testA)" in figure.caption
    assert (
        f"ours is higher on {signs[1]}, theirs on {signs[-1]}, and they tie on {signs[0]}" in figure.caption
    )


def test_a_random_draw_follows_its_seed_and_says_so(dataset):
    babble(dataset, "ours", 1, range(10))
    first, again, other = (make_examples(dataset, ["ours", "beta"], Choice(seed=each)) for each in (5, 5, 6))
    assert shown(first) == shown(again) != shown(other)
    assert len(shown(first)) == 6
    assert all(int(ref) < 10 for ref in shown(first) + shown(other))
    assert "Of the 10 targets" in first.caption
    assert "at random with seed 5" in first.caption


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


@pytest.mark.parametrize("served", [(640, 480), (160, 120)])
def test_the_box_is_on_the_target_whatever_size_is_served(dataset, monkeypatch, served):
    picture, content = Image.new("RGB", samples.SIZE, (128, 128, 128)), BytesIO()
    x, y, wide, tall = samples.BOXES["blue"]
    picture.paste("blue", (x, y, x + wide, y + tall))
    picture.resize(served).save(content, "PNG")
    monkeypatch.setattr("evalsite.reports.examples.figure.read_or_make", lambda _: content.getvalue())
    figure = make_examples(dataset, ["alpha"], Choice(targets=[1], width="column"))
    image = Image.open(BytesIO(figure.render("png"))).convert("RGB")
    red, green, blue = np.asarray(image).astype(int).transpose(2, 0, 1)
    frame = bounds((red > 230) & (green > 200) & (blue < 110))
    # The line is 1.4 points wide, which is 6 pixels, and its dark edges make it 12.
    assert frame == pytest.approx(bounds((blue > 200) & (red < 60)) + np.array([-9, -9, 9, 9]), abs=2)
    assert (frame[2] - frame[0] - 6) / (frame[3] - frame[1] - 6) == pytest.approx(wide / tall, abs=0.01)
    across = np.asarray(image.convert("L"))[(frame[1] + frame[3]) // 2, frame[0] - 3 : frame[0] + 9]
    assert across.min() < 30 < 200 < across.max()


@pytest.mark.parametrize(
    "text",
    ["左边穿红色衣服的男人" * 6, "الرجل على اليسار " * 9, "बाईं ओर लाल कमीज़ " * 9, "$x$ \\y " + "w" * 90],
)
def test_long_texts_are_whole_in_any_script(text):
    passage = Passage(text, 100, 7)
    assert "".join("".join(passage.lines).split()) == "".join(text.split())
    assert len(passage.lines) > 2
    assert passage.width <= 100


def test_fonts_are_found_though_matplotlibs_list_is_out_of_date(monkeypatch):
    kept = [font for font in fontManager.ttflist if "Thai" not in font.fname]
    gone = replace(kept[0], name="Noto Sans A", fname="/gone.ttf", style="normal", weight=400)
    monkeypatch.setattr(fontManager, "ttflist", [*kept, gone])
    found = dict(any_script._installed.__wrapped__())
    assert "Noto Sans Thai" in found
    assert gone.name not in found


def test_the_command_writes_every_file_and_keeps_text_as_text(dataset, tmp_path):
    add_system(tmp_path, "a_b 100%", [(0, "=1+1 $x$"), (0, "左边"), (3, "")])
    Picture.objects.filter(source_id="1001").update(file="")
    flags = ["--targets", "3", "0", "2", "--width", "column", "--name", "fig3", "--out", tmp_path / "out"]
    printed = call_command("examples", "blocks", "a_b 100%", "human", *flags)
    assert "shows 3 of the 24 targets of blocks (testA), chosen by hand" in printed
    assert "picture that is missing" in printed
    files = {path.suffix: path for path in (tmp_path / "out").glob("fig3.*")}
    assert files.keys() == {".pdf", ".svg", ".png", ".tex", ".csv"}
    assert Image.open(files[".png"]).width == 975
    assert read_csv(files[".csv"])["text"].tolist() == [
        *("", "blue block", "the blue one", "=1+1 $x$", "左边", "red block", "the red one"),
        *("", "red block", "the red one"),
    ]
    assert "'=1+1" in files[".csv"].read_text()
    assert all(each in files[".tex"].read_text() for each in (r"a\_b 100\%", "{fig3.pdf}", r"\begin{figure}"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("alpha --gap cider", "needs two systems"),
        ("alpha beta --gap", "--gap needs a score"),
        ("alpha beta --gap cidre", "no score 'cidre'.*cider"),
        ("alpha human --gap cider", "no target with CIDEr for both alpha and human"),
        ("alpha beta --gap cider --score bleu1", "different scores"),
        ("alpha beta --gap cider --targets 1", "not both"),
        ("alpha --targets 1 99", "no target with the ref_id 99"),
        ("alpha --targets 1 --seed 2", "only for a random draw"),
        ("gamma", "no system 'gamma'"),
        ("alpha --split val", "no split 'val'"),
        ("alpha --count 0", "from 1 to 24"),
        ("alpha --name ../up", "--name must be"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(dataset, tmp_path, arguments, cause):
    with pytest.raises((InputError, CommandError), match=cause):
        call_command("examples", "blocks", *arguments.split(), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_listeners_stored_results_are_marked_as_a_models(dataset):
    scorer = dataset.scorers.create(key="k" * 64, name="ear", kind="listener", about={"description": "a toy"})
    keys = dict(dataset.targets.values_list("source_id", "pk"))
    hits = {("4", "that red thing"): 1, ("4", "something red"): 0, ("6", "that red thing"): 1}
    store_results(scorer, {key_of_text(keys[ref], text): Result(hit) for (ref, text), hit in hits.items()})
    figure = make_examples(dataset, PAIR, Choice(gap=True, score="ear"))
    assert results(figure) == [
        ("4", "alpha", "ear (model listener) 100%"),
        ("4", "beta", "ear (model listener) 0%"),
    ]
    assert "Of the 1 target of" in figure.caption
    assert "does not stand in for people's" in figure.caption


def test_a_studys_gaps_follow_its_votes_and_exclusions_and_show_the_judged_text(dataset, tmp_path):
    study = opened(targets=4)
    refs = sorted(study.targets.values_list("source__source_id", flat=True), key=int)
    wanted = dict(zip(refs, [(2, 1), (3, 0), (3, 2), (0, 3)], strict=True))
    seen = Counter()

    def act(worker):
        key = worker.stimulus.target.source.source_id, PAIR.index(worker.stimulus.systems[0])
        seen[key] += 1
        worker.judge("target" if seen[key] <= wanted[key[0]][key[1]] else None)

    fill(study, act)
    add_system(tmp_path, "alpha", [(ref, "newer") for ref in range(24)], replace=True)
    Study.objects.update(simulated=True)
    figure = make_examples(dataset, PAIR, choice := Choice(gap=True, study="pilot"))
    assert results(figure) == [
        (ref, system, f"found by {hits} of 3 simulated workers")
        for ref in (refs[1], refs[0])
        for system, hits in zip(PAIR, wanted[ref], strict=True)
    ]
    assert "newer" not in figure.data["text"].tolist()
    assert "alpha is better on 2, beta on 1, and they tie on 1" in figure.caption
    with drawn(figure.chart) as sheet:
        assert "SIMULATED" in sheet.artists[1].get_text()
    assert shown(make_examples(dataset, PAIR[::-1], choice)) == [refs[3]]
    assert sorted(shown(make_examples(dataset, [*PAIR, "human"], Choice(study="pilot"))), key=int) == refs

    lost = study.workers.get(number=1).trials.values_list("stimulus__target__source__source_id", flat=True)
    assert set(lost) == set(refs)
    exclude_member("pilot", pseudonym(1, True), "Too fast")
    with pytest.raises(InputError, match="no target with task success"):
        make_examples(dataset, PAIR, choice)


def test_an_extended_study_compares_a_pair_within_their_wave(dataset, tmp_path):
    fill(study := opened(targets=2, judgments=1, questions=[]), finding(alpha=4, beta=0))
    add_gamma(tmp_path)
    fill(study, finding(alpha=0, gamma=4))
    call_command("rename", "system", "blocks", "gamma", "newer")
    for pair in (["newer", "alpha"], ["alpha", "beta"]):
        figure = make_examples(dataset, pair, Choice(gap=True, study="pilot"))
        assert figure.data["value"].tolist() == [1, 0, 1, 0]


def test_imported_scores_give_a_gap(dataset, tmp_path):
    for system, values in {"alpha": (-1.5, 4, 9), "beta": (-2, 1, 9)}.items():
        (file := tmp_path / "s.csv").write_text("ref_id,clip\n0,{}\n1,{}\n2,{}\n".format(*values))
        call_command("import_scores", "blocks", system, file)
    figure = make_examples(dataset, PAIR, Choice(gap=True, score="clip"))
    assert figure.data["value"].tolist() == [4, 1, -1.5, -2]
    assert "alpha is higher on 2, beta on 0, and they tie on 1" in figure.caption
    assert "lead" not in figure.caption


def test_a_comparison_gives_the_preference(dataset):
    def prefer_beta(worker):
        worker.send({"choice": ["something" in text for text in worker.step["texts"]].index(True)})

    fill(opened(task="compare", targets=1, judgments=2), prefer_beta)
    figure = make_examples(dataset, PAIR[::-1], Choice(gap=True, study="pilot"))
    assert figure.data["result"].tolist() == [
        "preference 100% against alpha (2 workers)",
        "preference 0% against beta (2 workers)",
    ]


def test_a_study_of_sets_shows_the_sets(dataset, tmp_path):
    add_sets(tmp_path, "good", ["a {}", "b {}", "c {}"])
    add_sets(tmp_path, "poor", ["a {}", "x", "y"])
    study = opened(task="rate-set", systems=["good", "poor"], set_size=3, targets=1, judgments=1, quorum=1)
    fill(study, lambda worker: worker.judge_set(lambda text: " " in text))
    figure = make_examples(dataset, ["good", "poor"], Choice(gap=True, study="pilot"))
    assert figure.data["result"].tolist() == ["quality 3 (1 worker)"] * 3 + ["quality 1 (1 worker)"] * 3
    assert sorted(text[0] for text in figure.data["text"]) == list("aabcxy")


def test_a_games_clicks_are_found_by_target_and_an_erased_text_is_left_out(dataset):
    game = staged(systems=PAIR, judgments=1)
    for target, text, outcomes in [
        (2, "this", "miss success"),
        (5, "that", "success miss"),
        (7, "[erased]", "success miss"),
    ]:
        for system, outcome in zip(PAIR, outcomes.split(), strict=True):
            heard(said(game, target, text, system), 1, outcome)
    figure = make_examples(dataset, PAIR, Choice(gap=True, study="play"))
    assert results(figure) == [
        ("5", "alpha", "found by 1 of 1 player"),
        ("5", "beta", "found by 0 of 1 player"),
    ]
    assert figure.counts["out_of"] == 2


def experiment(**keys):
    varied = {"model": "m", "decoder": "sample", "vary": {"temperature": [0.2, 0.4, 0.6, 0.8, 1.0]}}
    given = {"name": "x", "seeds": [4, 5], "datasets": [{"name": "blocks", "splits": ["testA"]}]}
    given |= {"models": {"m": {}}, "systems": {"plain": {"model": "m"}, "hot": varied}}
    spec = Spec.model_validate(given | {"figures": [{"name": "figure4", "kind": "examples"} | keys]})
    spec.figures[0].check(spec)
    return spec


def test_an_experiment_shows_its_first_seed_under_the_files_names(dataset):
    spec = experiment(systems=["plain", "hot", "human"], values=[0.4], gap="bleu1", count=2)
    ours, theirs = babble(dataset, "x-plain-s4", 1), babble(dataset, "x-hot-s4 sample:temperature=0.4", 2)
    made = spec.figures[0].make(spec, Observer())
    assert made.summary["blocks"]["targets"] == sorted(ours, key=lambda ref: theirs[ref] - ours[ref])[:2]
    (chart,) = made.charts
    assert chart.data["system"].unique().tolist() == ["plain", "hot, temperature 0.4", "human"]
    assert chart.name == "figure4"
    assert "first seed" in made.sentences[0]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"systems": ["hot"], "values": [0.5]}, "temperature 0.5. It has 0.2"),
        ({"systems": ["plain", "human"], "gap": "cider"}, "first two systems"),
        ({"systems": ["plain"], "targets": [99]}, "ref_id 99"),
        ({"systems": ["plain"], "split": "val"}, "no split 'val'"),
    ],
)
def test_an_experiment_is_checked_before_it_trains(dataset, keys, cause):
    with pytest.raises(InputError, match=cause):
        experiment(**keys)
