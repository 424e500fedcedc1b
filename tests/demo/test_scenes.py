from itertools import combinations
from random import Random

import numpy as np
import pytest
from django.core.files.storage import default_storage
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation, binary_erosion

from evalsite.corpus.lookup import texts_by_target
from evalsite.corpus.models import Dataset, Object
from evalsite.demo.corpus import SYSTEMS, create_shapes
from evalsite.demo.scenes.layout import lay_out
from evalsite.demo.scenes.painting import paint
from evalsite.demo.scenes.wording import SPEAKERS, references

seeds = st.integers(0, 10**9).map(Random)
SYNONYMS = {"sphere": "ball", "block": "cube", "big": "large", "little": "small"}
FILLERS = {"the", "on", "to", "of", "a", "in", "one", "thing", "furthest"}


def centre(thing):
    return thing.box[0] + thing.box[2] / 2


def listener(text, scene):
    """The things that a literal reader of English would allow. Sizes and sides are judged from boxes."""
    text = text.replace("furthest to the left", "leftmost").replace("furthest to the right", "rightmost")
    words = {SYNONYMS.get(word, word) for word in text.split()} - FILLERS
    fitting = []
    for thing in scene:
        facts = {thing.solid.shape, thing.colour, "large" if thing.box[2] > 100 else "small"}
        facts.add("left" if centre(thing) < 400 else "right")
        if words - {"leftmost", "rightmost"} <= facts:
            fitting.append(thing)
    for word, pick in (("leftmost", min), ("rightmost", max)):
        if word in words and fitting:
            edge = pick(map(centre, fitting))
            fitting = [thing for thing in fitting if abs(centre(thing) - edge) < 50]
    return fitting


@settings(max_examples=300)
@given(seeds)
def test_every_thing_has_three_phrasings_that_fit_it_alone(random):
    scene = lay_out(random)
    for thing in scene:
        texts = references(thing, scene, random)
        assert len({text.removeprefix("the ") for text in texts}) == 3
        assert [listener(text, scene) for text in texts] == [[thing]] * 3


@given(seeds)
def test_things_are_in_view_apart_and_each_has_a_distractor(random):
    scene = lay_out(random)
    shapes = [thing.solid.shape for thing in scene]
    assert 4 <= len(scene) <= 7
    assert min(map(shapes.count, shapes)) >= 2
    corners = [(x, y, x + w, y + h) for x, y, w, h in (thing.box for thing in scene)]
    assert all(left > 0 and top > 0 and right < 800 and bottom < 600 for left, top, right, bottom in corners)
    for a, b in combinations(corners, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


@settings(max_examples=8)
@given(seeds)
def test_boxes_and_masks_fit_the_painted_pixels(random):
    for thing in lay_out(random):
        # Shadows ignore colour, so two colours differ exactly where the thing is.
        light, dark = (np.asarray(paint([thing._replace(colour=c)]), int) for c in ("white", "black"))
        painted = (light - dark)[..., 0] > 45
        ys, xs = np.nonzero(painted)
        x, y, w, h = thing.box
        assert [xs.min(), ys.min(), xs.max() + 1, ys.max() + 1] == pytest.approx(
            [x, y, x + w, y + h], abs=1.5
        )
        mask = Image.new("1", (800, 600))
        ImageDraw.Draw(mask).polygon(thing.polygon, fill=1)
        assert binary_dilation(mask, iterations=2)[painted].all()
        assert painted[binary_erosion(mask, iterations=2)].all()


@settings(max_examples=10)
@given(seeds)
def test_each_thing_is_nearest_to_the_colour_that_names_it(random):
    scene = lay_out(random)
    picture = paint(scene)
    names = ("red", "blue", "yellow", "white", "black")
    css = {name: Image.new("RGB", (1, 1), name).getpixel((0, 0)) for name in names}
    for thing in scene:
        x, y, w, h = thing.box
        seen = np.array(picture.getpixel((int(x + w / 2), int(y + h / 2))))
        assert min(names, key=lambda name: np.linalg.norm(seen - css[name])) == thing.colour


def test_the_systems_are_listed_from_best_to_worst_and_none_is_perfect():
    random = Random(5)
    cases = [(thing, scene) for scene in (lay_out(random) for _ in range(200)) for thing in scene]
    precise, colour_only, careless = (
        np.mean([listener(SPEAKERS[name](thing, scene, random), scene) == [thing] for thing, scene in cases])
        for name in SYSTEMS
    )
    assert 1 > precise > colour_only + 0.1 > careless + 0.3


@pytest.mark.django_db
def test_the_scenes_are_stored_as_a_dataset_with_every_object_a_target():
    dataset = create_shapes("toys", {"train": 2, "testA": 3})
    in_test = dataset.targets.filter(split="testA")
    assert in_test.values("object__picture").distinct().count() == 3
    assert dataset.targets.count() == Object.objects.filter(mask__isnull=False).count()
    for system in [*SYSTEMS, "human"]:
        assert len(texts_by_target(dataset, system)) == dataset.targets.count()
    sizes = []
    for picture in dataset.pictures.all():
        with default_storage.open(picture.file) as file:
            sizes.append((Image.open(file).size, (picture.width, picture.height)))
    assert sizes == [((800, 600), (800, 600))] * 5


@pytest.mark.django_db
def test_the_seed_decides_the_scenes_and_a_second_call_changes_nothing():
    def files(*arguments):
        return list(create_shapes(*arguments).pictures.order_by("pk").values_list("file", flat=True))

    first = files("a", {"val": 2}, 1)
    assert files("a", {"val": 2}, 1) == files("b", {"val": 2}, 1) == first != files("c", {"val": 2}, 2)
    assert Dataset.objects.count() == 3
