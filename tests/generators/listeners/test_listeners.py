"""Listeners trained on rows of boxes, where a text's target follows from the rule that wrote it."""

import io
import math
import random

import numpy as np
import pytest
import torch
from PIL import Image

from generators.errors import GeneratorError
from generators.examples import Example, Thing
from generators.features.extraction import Workplace
from generators.listeners import blending
from generators.listeners.listening import TrainedListener
from generators.listeners.siglip import WIDTH, Siglip
from generators.listeners.training import train
from generators.observer import Observer
from generators.queries import Query
from generators.settings import resolve

COLOURS = ("red", "lime", "blue")


def examples(count, seed, *, coloured=False):
    """A picture is three stripes, in the colours of its name, with a cup in each."""
    draw, made = random.Random(seed), []
    for number in range(count):
        colours = draw.sample(COLOURS, 3)
        cups = [Thing("cup", (100 * n + draw.randint(0, 40), draw.randint(0, 50), 50, 40)) for n in range(3)]
        for n, texts in enumerate([["left cup", "左边"], ["middle cup", "中间"], ["right cup", "右边"]]):
            said = [texts[0], f"{colours[n]} cup"] if coloured else texts
            others = cups[:n] + cups[n + 1 :]
            made.append(Example(f"{number}-{n}", " ".join(colours), 300, 100, cups[n], others, said))
    return made


def painted(name):
    picture, content = Image.new("RGB", (300, 100)), io.BytesIO()
    for n, colour in enumerate(name.split()):
        picture.paste(colour, (100 * n, 0, 100 * n + 100, 100))
    picture.save(content, "PNG")
    return content


def place_in(folder, observer=None):
    return Workplace(folder / "cache", painted, torch.device("cpu"), observer or Observer())


def settings(start=None, **given):
    own = {} if start else {"epochs": 4, "width": 16, "learning_rate": 0.01}
    return resolve({"arch": "listener"} | own | given, targets=90, start=start)


def queries(given):
    return [Query(text, x.picture, 300, 100, [*x.others, x.target]) for x in given for text in x.references]


def share_found(listener, given):
    return np.mean([choice.chosen == 2 for choice in listener.listen(queries(given))])


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listener")
    train(settings(), examples(30, 1), examples(5, 2), folder, place_in(folder))
    return TrainedListener(folder, place_in(folder))


def test_it_finds_the_targets_of_new_pictures_in_english_and_chinese(listener):
    assert share_found(listener, examples(20, 3)) == 1


def test_neither_the_order_of_objects_nor_other_queries_change_a_choice(listener):
    asked, draw = queries(examples(10, 4)), random.Random(0)
    for query, choice in zip(asked, listener.listen(asked), strict=True):
        order = draw.sample(range(3), 3)
        [alone] = listener.listen([query._replace(things=[query.things[n] for n in order])])
        assert order[alone.chosen] == choice.chosen
        assert alone.probabilities == pytest.approx([choice.probabilities[n] for n in order], abs=1e-4)


def test_ties_and_texts_that_say_nothing_choose_nothing(listener):
    left, right = Thing("cup", (0, 0, 50, 40)), Thing("cup", (240, 0, 50, 40))
    cases = [
        ("left cup", [left, right, left], None),
        ("zebra crossing", [left, right], None),
        ("?!", [left, right], None),
        (" ", [left], None),
        ("zebra", [Thing("unheard of", (0, 0, 0, 0))], 0),
        ("right cup " * 5000, [left, right], 1),
    ]
    made = listener.listen([Query(text, "", 300, 100, things) for text, things, _ in cases])
    assert [each.chosen for each in made] == [expected for *_, expected in cases]
    assert [sum(each.probabilities) for each in made] == pytest.approx([1] * len(cases))
    assert listener.listen([]) == []


def test_an_interrupted_run_resumes_to_the_same_weights_and_another_seed_differs(tmp_path):
    class Impatient(Observer):
        def progress(self, stage, done, total):
            if stage.startswith("Epoch 3"):
                raise KeyboardInterrupt

    def run(name, observer=None, **given):
        data = examples(8, 1), []
        return train(settings(**given), *data, tmp_path / name, place_in(tmp_path, observer))["checkpoint"]

    with pytest.raises(KeyboardInterrupt):
        run("broken", Impatient())
    assert run("broken") == run("whole") != run("other", seed=2)


class ColourMatcher(Siglip):
    """Stands in for the downloaded network: a crop is its colour, and a text the colour that it names."""

    def _look(self, crops):
        return [np.pad([np.array(each.getpixel((0, 0))) / 255 for each in crops], ((0, 0), (0, WIDTH - 3)))]

    def _embed(self, texts):
        return torch.tensor([[0.1 * (c in text) for c in COLOURS] + [0] * (WIDTH - 3) for text in texts])


@pytest.mark.parametrize("start", [None, "geometry"])
def test_crops_resolve_what_geometry_cannot(tmp_path, start):
    place, training, test = place_in(tmp_path), examples(15, 1, coloured=True), examples(20, 2, coloured=True)
    train(settings(), training, [], tmp_path / "geometry", place)
    both, crops = settings(start and settings(), features="siglip"), ColourMatcher(place)
    summary = train(both, training, test, tmp_path / "both", place, start and tmp_path / start, crops)
    assert share_found(TrainedListener(tmp_path / "geometry", place), test) < 0.8
    assert share_found(TrainedListener(tmp_path / "both", place, crops), test) > 0.95
    assert summary["siglip"]["accuracy_without"] < 0.8 < summary["validation_accuracy"]


def test_pictures_with_one_layout_count_separately():
    alike = [examples(1, 1)[0]._replace(picture=name) for name in "abc"]
    assert len(blending.some_pictures(alike, 2, seed=1)) == 2


def test_a_score_that_is_right_three_times_in_four_gets_the_log_of_those_odds(monkeypatch):
    monkeypatch.setattr(blending, "RIDGE", 0)
    weights = blending.fit_blend([torch.tensor([[1.0], [0.0]])] * 4, [0, 0, 0, 1])
    assert weights.item() == pytest.approx(math.log(3), abs=1e-3)


@pytest.mark.parametrize(
    ("given", "start", "message"),
    [
        ({"arch": "listener", "heads": 4}, None, "does not apply to a listener"),
        ({"arch": "listener", "preset": "paper"}, None, "does not apply to a listener"),
        ({"arch": "listener", "features": "pixels"}, None, "geometry or siglip"),
        ({"features": "siglip"}, None, "siglip needs"),
        ({"arch": "listener"}, {}, "is a speaker"),
        ({"arch": "lstm"}, {"arch": "listener"}, "is a listener"),
        ({"features": "geometry"}, {"arch": "listener"}, "only to add"),
        ({"epochs": 99}, {"arch": "listener"}, "stays as it is"),
    ],
)
def test_settings_that_cannot_apply_are_refused(given, start, message):
    with pytest.raises(GeneratorError, match=message):
        resolve(given, targets=9, start=None if start is None else resolve(start, targets=9))
