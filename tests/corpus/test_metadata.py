"""No export carries a photo's metadata, and every export keeps its pixels and colours."""

import io
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageSequence

from evalsite.corpus.copies import keep_copy
from evalsite.corpus.images.decode import UnusablePictureError
from evalsite.corpus.images.metadata import without_metadata
from evalsite.corpus.models import Dataset, Picture
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from evalsite.jobs.transfers import place
from tests import samples
from tests.photos import GPS, SECRET, decoded, encoded, noise, private, segment, swapping_profile
from tests.players import Room, opened

PICTURE = noise((48, 32))
MOVING = {"save_all": True, "append_images": [noise((48, 32), 2)], "duration": 50, "loop": 0}
KINDS = {
    "jpeg": ("RGB", "JPEG", {}),
    "progressive": ("RGB", "JPEG", {"progressive": True}),
    "restarts": ("RGB", "JPEG", {"restart_marker_blocks": 1}),
    "rgb jpeg": ("RGB", "JPEG", {"keep_rgb": True}),
    "cmyk": ("CMYK", "JPEG", {}),
    "png": ("RGBA", "PNG", {}),
    "palette": ("P", "PNG", {"transparency": 3}),
    "moving png": ("RGB", "PNG", MOVING),
    "webp": ("RGB", "WEBP", {}),
    "lossless webp": ("RGBA", "WEBP", {"lossless": True}),
    "moving webp": ("RGB", "WEBP", MOVING),
    "gif": ("P", "GIF", {"transparency": 3}),
    "moving gif": ("RGB", "GIF", MOVING),
}


def frames(content):
    return [frame.convert("RGBA").tobytes() for frame in ImageSequence.Iterator(decoded(content))]


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_keeps_its_pixels_and_nothing_else(kind):
    mode, format, options = KINDS[kind]
    plain, original = (write(PICTURE.convert(mode), format, **options) for write in (encoded, private))
    assert SECRET in original
    clean = without_metadata(original)
    assert frames(clean) == frames(plain)
    assert (SECRET in clean, dict(decoded(clean).getexif())) == (False, {})
    # What the encoder writes when it is given no metadata. A WebP keeps the header that announced it.
    assert len(clean) == len(plain) + (18 if format == "WEBP" and b"VP8X" not in plain else 0)
    assert clean[6:] == plain[6:] or format == "WEBP"


def test_a_second_picture_and_a_thumbnail_in_the_jfif_header_go():
    plain = encoded(PICTURE)
    assert without_metadata(encoded(PICTURE, "MPO", save_all=True, append_images=[PICTURE])) == plain
    header = segment(0xE0, plain[6:18] + b"\x01\x01abc")
    assert without_metadata(plain[:2] + header + b"junk\xff\xff" + plain[20:]) == plain


def as_seen(content):
    picture, srgb = decoded(content), ImageCms.createProfile("sRGB")
    return ImageCms.profileToProfile(picture, io.BytesIO(picture.info["icc_profile"]), srgb)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_colour_profile_keeps_its_colours_and_loses_its_owners_name(format):
    original = private(Image.new("RGB", (8, 8), "red"), format, icc_profile=swapping_profile() + SECRET)
    clean = without_metadata(original)
    assert as_seen(clean).tobytes() == as_seen(original).tobytes()
    assert as_seen(clean).getpixel((4, 4)) == pytest.approx((0, 0, 255), abs=4)
    profile = decoded(clean).info["icc_profile"]
    assert ["Own".encode("utf-16-be") in profile, SECRET in profile] == [False, False]
    assert without_metadata(clean) == clean


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_standard_profile_stays_as_it_is_and_a_damaged_one_goes(format):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for given_, kept in ((srgb + SECRET, srgb), (SECRET, None)):
        clean = without_metadata(encoded(PICTURE, format, icc_profile=given_))
        assert decoded(clean).info.get("icc_profile") == kept


def test_a_file_that_cannot_be_taken_apart_gives_its_pixels():
    endless = encoded(PICTURE, "GIF", comment=SECRET)[:-1]
    assert SECRET not in without_metadata(endless)
    assert frames(without_metadata(endless)) == frames(endless + b";")


@settings(max_examples=150)
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.floats(0, 1))
@pytest.mark.filterwarnings("ignore")
def test_a_file_cut_anywhere_is_cleaned_or_refused(format, share):
    whole = private(PICTURE, format)
    try:
        clean = without_metadata(whole[: int(share * len(whole))])
    except UnusablePictureError:
        clean = b""
    assert SECRET[:8] not in clean


@pytest.mark.realdata
def test_cocos_pictures_keep_their_pixels_and_colours(data):
    with_profile = 0
    for path in (data / "refcoco-real").rglob("*.jpg"):
        original = path.read_bytes()
        before, after = decoded(original), decoded(clean := without_metadata(original))
        assert (after.format, after.tobytes(), dict(after.getexif())) == ("JPEG", before.tobytes(), {})
        if before.info.get("icc_profile") != after.info.get("icc_profile"):
            assert as_seen(clean).tobytes() == as_seen(original).tobytes()
        with_profile += "icc_profile" in after.info
    assert with_profile


@pytest.fixture
def plain(blocks):
    """Makes every stored picture a private one, and gives the file that should leave in its place."""
    picture = noise((40, 30)).resize(samples.SIZE)
    stored = private(picture)
    assert decoded(stored).getexif().get_ifd(GPS)
    Picture.objects.update(file=keep_copy(stored, "jpg"))
    return encoded(picture)


def zipped_pictures(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {
            archive.read(name)
            for name in archive.namelist()
            if name.startswith("images/") or "/images/" in name
        }


def test_the_command_exports_stored_pictures_clean_and_can_be_repeated(plain, tmp_path):
    for _ in range(2):
        call_command("export_dataset", "blocks", "--out", tmp_path / "out")
    assert {path.read_bytes() for path in (tmp_path / "out").rglob("*.jpg")} == {plain}


def test_the_console_packs_them_clean_and_never_serves_what_an_earlier_release_packed(plain, researcher):
    key = Dataset.objects.get().pk
    asked = {"dataset": key, "pictures": 12}
    old = Job.objects.create(kind="export-dataset", state="done", arguments=asked)
    place(f"export-{old.pk}.zip").write_bytes(SECRET)
    assert researcher.get(reverse("download-dataset", args=[key])).status_code == 302
    researcher.post(reverse("pack-dataset", args=[key]))
    runner.run(states.claim(Job.objects.latest("id").pk, foreground=False))
    assert zipped_pictures(researcher.get(reverse("download-dataset", args=[key])).getvalue()) == {plain}


def test_a_games_pages_export_and_zip_are_clean(plain, researcher, monkeypatch, tmp_path, data_only):
    speaker, listener = Room(opened(), monkeypatch).pair()
    pages = [speaker.round["image"]["url"], f"/pictures/{Picture.objects.first().pk}.jpg"]
    assert {researcher.get(page).content for page in pages} == {plain}
    speaker.say()
    listener.find()
    call_command("export", "match", "--out", tmp_path / "out")
    assert {path.read_bytes() for path in (tmp_path / "out").rglob("*.jpg")} == {plain}
    assert zipped_pictures(researcher.get("/studies/match/export.zip").content) == {plain}
