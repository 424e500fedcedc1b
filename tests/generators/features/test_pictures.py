import io
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from generators.errors import GeneratorError
from generators.examples import Example, Thing
from generators.features import geometry
from generators.features.extraction import crop, padded, read_picture
from tests.generators.world import as_file, examples

[EXAMPLE] = examples(1)
boxes = st.tuples(*[st.floats(-200, 200)] * 2, *[st.floats(0, 300)] * 2)


def test_a_crop_keeps_its_aspect_between_margins_of_the_mean_pixel():
    square = np.asarray(padded(Image.new("RGB", (40, 10), "red"), 224))
    assert (square[84:140] == (255, 0, 0)).all()
    assert (np.delete(square, slice(84, 140), 0) == np.round(255 * np.array([0.485, 0.456, 0.406]))).all()


@pytest.mark.parametrize("mode", ["L", "CMYK", "RGB"])
def test_pictures_are_read_as_stored_in_any_colour_space(mode):
    picture, exif = Image.new("RGB", (100, 50)), Image.Exif()
    picture.paste("white", (0, 0, 50, 50))
    exif[0x0112] = 6
    read = read_picture(EXAMPLE, lambda _: as_file(picture.convert(mode), "JPEG", exif=exif))
    assert np.abs(np.asarray(read, int) - np.asarray(picture, int)).mean() < 3


def test_an_unreadable_picture_names_its_target():
    with pytest.raises(GeneratorError, match=f"target {EXAMPLE.id} cannot be read"):
        read_picture(EXAMPLE, lambda _: io.BytesIO(b"<html>"))


@given(boxes, st.lists(boxes, max_size=8))
def test_any_box_gives_a_crop_and_finite_geometry_of_one_size_whatever_the_order(box, others):
    assert padded(crop(Image.new("RGB", (100, 50)), box), 8).size == (8, 8)
    example = EXAMPLE._replace(target=Thing("cat", box), others=[Thing("cat", each) for each in others])
    values = geometry.describe(example, geometry.rivals(example))
    assert len(values) == len(geometry.describe(EXAMPLE, []))
    assert np.isfinite(values).all()
    assert geometry.rivals(example._replace(others=example.others[::-1])) == geometry.rivals(example)


def test_geometry_is_the_location_then_offsets_to_the_five_nearest_of_the_same_type():
    others = [Thing("cat", (20 + 10 * steps, 10, 10, 40)) for steps in (6, 5, 4, 3, 2, 1)]
    target = Thing("cat", (20, 10, 10, 20))
    example = Example("1", "", 100, 50, target, [Thing("dog", target.box), *others])
    values = geometry.describe(example, geometry.rivals(example))
    assert values[:5] == pytest.approx([0.2, 0.2, 0.3, 0.6, 0.04])
    expected = [[1, math.asinh(n), 0, math.asinh(n), math.asinh(1), math.log(2)] for n in (1, 2, 3, 4, 5)]
    assert values[geometry.OFFSETS] == pytest.approx(np.ravel(expected))
    # Some rival is there, none left, some right, none above, some below, larger, and in the same half.
    assert values[-14:] == [1, 0, 1, 0, 1, 1, 1] + [0] * 7
