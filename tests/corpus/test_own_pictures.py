import io
import struct
import zlib

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import Image, ImageCms, ImageDraw, ImageOps, PngImagePlugin

from evalsite.corpus import limits
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Dataset, Object
from evalsite.corpus.readers.registry import read_dataset
from evalsite.corpus.records import ReadOptions
from evalsite.corpus.screen_copies import copies_of, read_or_make
from evalsite.corpus.store import stored_files
from evalsite.corpus.writers.unc import unc_contents
from evalsite.errors import InputError
from generators.examples import Thing
from generators.rgb import on_white
from generators.rules.colours import colours_in

SECRET = b"made by system A"


@pytest.fixture
def own(tmp_path, settings, db):
    settings.MEDIA_ROOT = tmp_path / "files"

    def imported(picture, format="PNG", box=(8, 4, 24, 20), boxes=None, **saving):
        picture.save(tmp_path / "a", format, **saving)
        (tmp_path / "t.csv").write_text(
            "picture,xmin,ymin,xmax,ymax,expression\na,{},{},{},{},it".format(*box)
        )
        import_dataset("own", tmp_path / "t.csv", boxes=boxes)
        return Object.objects.get()

    return imported


def scene():
    picture = Image.new("RGB", (64, 48), "black")
    ImageDraw.Draw(picture).rectangle((8, 4, 23, 19), "red")
    return picture


def red_corners(picture):
    return picture.getchannel("R").point(lambda level: 255 * (level > 128)).getbbox()


def display_copy(picture):
    return read_or_make(copies_of([picture.pk])[picture.pk])


def shown(thing):
    return Image.open(io.BytesIO(display_copy(thing.picture)))


def exif_of(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("format", "boxes"), [("JPEG", None), ("PNG", "xyxy-unrotated"), ("WEBP", None)])
def test_a_photo_is_shown_upright_with_its_box_on_its_object(own, orientation, format, boxes):
    stored = scene()
    stored.info["exif"] = exif_of(orientation).tobytes()
    seen = ImageOps.exif_transpose(stored)
    thing = own(stored, format, red_corners(stored if boxes else seen), boxes, exif=exif_of(orientation))
    x, y, width, height = thing.box
    assert shown(thing).size == seen.size == (thing.picture.width, thing.picture.height)
    assert red_corners(shown(thing)) == red_corners(seen) == (x, y, x + width, y + height)
    named = Thing("", tuple(thing.box))
    with default_storage.open(thing.picture.file) as file:
        assert colours_in(file, *seen.size, {named: None}) == {named: "red"}


def test_an_export_has_the_upright_pixels_and_no_rotation(own, tmp_path):
    thing = own(scene(), "JPEG", (28, 8, 44, 24), exif=exif_of(6))
    records = read_dataset(tmp_path / "t.csv", ReadOptions(), []).records
    contents = unc_contents(records, stored_files(thing.picture.dataset), "own")
    [picture] = [Image.open(io.BytesIO(read())) for name, read in contents.items() if name.endswith(".jpg")]
    assert (red_corners(picture), dict(picture.getexif())) == ((28, 8, 44, 24), {})


def test_coco_pictures_stay_as_stored_whatever_exif_says(folder, images):
    stored = scene().resize((640, 480), Image.Resampling.NEAREST)
    for path in images.iterdir():
        stored.save(path, exif=exif_of(6))
    import_dataset("blocks", folder)
    assert red_corners(shown(Object.objects.first())) == (80, 40, 240, 200)


def test_a_coco_picture_annotated_upright_is_named_as_such(folder, images):
    Image.new("RGB", (480, 640)).save(min(images.iterdir()), exif=exif_of(6))
    [problem] = import_dataset("blocks", folder).problems
    assert "annotated as 640x480, its size once turned by its EXIF" in problem.cause


def palette():
    picture = Image.new("P", (64, 48), 1)
    picture.putpalette([0, 0, 0, 0, 0, 200])
    return picture


@pytest.mark.parametrize(
    ("picture", "saving", "colour"),
    [
        (Image.new("L", (64, 48), 90), {"format": "JPEG"}, (90, 90, 90)),
        (Image.new("I;16", (64, 48), 90 * 257), {}, (90, 90, 90)),
        (Image.new("I;16", (64, 48), 900), {"transparency": 900}, (255, 255, 255)),
        (Image.new("1", (64, 48), 0), {}, (0, 0, 0)),
        (Image.new("LA", (64, 48), (0, 51)), {}, (204, 204, 204)),
        (Image.new("CMYK", (64, 48), (0, 255, 255, 0)), {"format": "JPEG"}, (255, 0, 0)),
        (palette(), {}, (0, 0, 200)),
        (palette(), {"transparency": 1}, (255, 255, 255)),
        (Image.new("RGBA", (64, 48), (255, 0, 0, 51)), {"format": "WEBP", "lossless": True}, (255, 204, 204)),
        (Image.new("RGB", (64, 48), "blue"), {"exif": b"Exif\0\0junk", "icc_profile": b"junk"}, (0, 0, 255)),
    ],
)
def test_workers_and_models_see_every_kind_of_picture_in_its_colours(own, picture, saving, colour):
    thing = own(picture, **saving)
    assert np.allclose(shown(thing).getpixel((9, 9)), colour, atol=2)
    with default_storage.open(thing.picture.file) as file:
        assert np.allclose(on_white(Image.open(file)).getpixel((9, 9)), colour, atol=2)


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def test_a_colour_profile_is_applied_before_it_is_dropped(own):
    swapped = srgb_profile().replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    assert np.allclose(shown(own(scene(), icc_profile=swapped)).getpixel((16, 12)), (0, 0, 255), atol=4)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_no_metadata_reaches_workers(own, format):
    exif, chunks = exif_of(1), PngImagePlugin.PngInfo()
    exif[0x010E] = SECRET.decode()
    chunks.add_text("Comment", SECRET)
    chunks.add_itxt("XML:com.adobe.xmp", SECRET)
    metadata = {"exif": exif, "xmp": SECRET, "comment": SECRET, "icc_profile": srgb_profile() + SECRET}
    thing = own(scene(), format, pnginfo=chunks, **metadata)
    with default_storage.open(thing.picture.file) as file:
        assert file.read().count(SECRET) >= 3
    assert SECRET not in display_copy(thing.picture)
    assert [marker for marker, _ in shown(thing).applist] == ["APP0"]


def png_claiming(width, height):
    """It has no pixels, so any attempt to decode it fails with another message."""
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT"]
    framed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (png_claiming(11_000, 11_000), "has over 120,000,000 pixels"),
        (png_claiming(60_000, 60_000), "has over 120,000,000 pixels"),
        (png_claiming(70_000, 10), "has a side of over 65,500 pixels"),
        (png_claiming(640, 480), "cannot be read"),
        (b"<html>", "is not a JPEG"),
        (None, "and the limit is 200"),
    ],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_an_unusable_picture_is_named_in_either_format(folder, images, content, cause):
    path = min(images.iterdir())
    with path.open("wb") as file:
        file.write(content) if content else file.truncate(limits.PICTURE_BYTES + 1)
    (images / "t.csv").write_text(f"picture,x,y,w,h,expression\n{path.name},1,1,5,5,it")
    with pytest.raises(InputError, match=f"t.csv, row 2: .*{cause}"):
        import_dataset("own", images / "t.csv")
    assert not Dataset.objects.exists()
    [problem] = import_dataset("blocks", folder).problems
    assert cause in problem.cause


def test_a_replaced_photo_of_the_same_size_is_named(own, tmp_path):
    def doubts():
        return [note for note in import_dataset("own", tmp_path / "t.csv").notes if "differ" in note]

    own(Image.new("RGB", (64, 48), "red"))
    assert doubts() == []
    Image.new("RGB", (64, 48), "blue").save(tmp_path / "a", "PNG")
    assert "earlier: 1, such as a." in doubts()[0]
