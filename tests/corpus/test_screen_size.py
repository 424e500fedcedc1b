"""What a picture becomes on its way to a screen."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from evalsite.corpus.images.screen_size import least_side, screen_sized
from tests.photos import SECRET, decoded, encoded, noise, private


def error_of(copy, original):
    return np.abs(np.asarray(decoded(copy).convert("RGB"), int) - decoded(original).convert("RGB")).mean()


def assert_no_worse_or_larger(original):
    """Than the original, or than what 0.2.0 made of it."""
    before = encoded(Image.frombytes("RGB", *flat(original)), quality=92, subsampling=0)
    copy = screen_sized(original, max(decoded(original).size))
    assert len(copy) <= min(len(before), len(original))
    assert error_of(copy, original) <= error_of(before, original)


def flat(content):
    picture = decoded(content).convert("RGB")
    return picture.size, picture.tobytes()


def test_twelve_megapixels_of_pure_noise_fit_in_500_kb_and_still_fill_a_screen():
    copy = screen_sized(private(noise((4000, 3000))), least_side(4000, 400))
    assert len(copy) < 500_000
    assert decoded(copy).width >= 1400
    assert (SECRET in copy, [marker for marker, _ in decoded(copy).applist]) == (False, ["APP0"])


@pytest.mark.parametrize("quality", [60, 98])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_small_picture_gets_no_worse_and_no_larger(mode, quality):
    assert_no_worse_or_larger(encoded(noise((160, 120)).resize((640, 480)).convert(mode), quality=quality))


@pytest.mark.realdata
def test_cocos_pictures_get_no_worse_and_no_larger(data):
    paths = sorted((data / "refcoco-real").rglob("*.jpg"))[::10]
    assert len(paths) == 20
    for path in paths:
        assert_no_worse_or_larger(path.read_bytes())


@pytest.mark.parametrize(("format", "size"), [("JPEG", (8197, 1003)), ("PNG", (701, 4203))])
def test_a_small_target_in_the_far_corner_keeps_its_place_and_sixteen_pixels(format, size):
    photo, (x, y) = Image.new("L", size), (size[0] - 100, size[1] - 100)
    ImageDraw.Draw(photo).rectangle([x, y, x + 39, y + 39], fill=255)
    copy = decoded(screen_sized(encoded(photo, format), least_side(max(size), 40))).convert("L")
    assert max(copy.size) < max(size)
    rows, columns = np.indices(copy.size[::-1]) + 0.5
    lit = np.asarray(copy) / 255 * (np.asarray(copy) > 20)
    assert lit.sum() >= 16 * 16
    centre = [
        np.average(at, weights=lit) * n / m for at, n, m in zip((columns, rows), size, copy.size, strict=True)
    ]
    assert centre == pytest.approx([x + 20, y + 20], abs=0.5)


def test_a_small_target_comes_before_the_limit_on_bytes():
    copy = screen_sized(encoded(noise((2100, 1200))), least_side(2100, 10))
    assert (decoded(copy).size, len(copy) > 500_000) == ((2100, 1200), True)


def test_a_strip_keeps_a_pixel_of_height():
    assert decoded(screen_sized(encoded(Image.new("L", (9000, 1))), 1000)).size == (2000, 1)


@given(st.integers(1, 65_500), st.floats(0.1, 65_500))
def test_no_picture_is_enlarged_and_a_target_keeps_sixteen_pixels_up_to_4000(side, target):
    least = least_side(side, target)
    assert least <= min(side, 4000)
    assert least in (side, 4000) or target * least / side >= 15.999
