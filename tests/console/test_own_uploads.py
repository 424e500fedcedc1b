import io

import pytest
from django.urls import reverse
from PIL import Image

from evalsite.corpus.models import Object
from tests.console.test_data_uploads import confirmed, folder, loose, send, zipped  # noqa: F401


@pytest.mark.parametrize("way", ["one zip", "two parts"])
def test_a_table_and_a_phones_photo_arrive_through_the_form(researcher, way):
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (200, 100)).save(photo, "JPEG", exif=exif)
    table = {"mine/boxes.csv": b"picture,bbox,expression\nphotos/a.jpg,10 150 50 190,the cup"}
    pictures = {"mine/photos/a.jpg": photo.getvalue()}
    fields = {
        "one zip": {"data_files": zipped("a.zip", table | pictures)},
        "two parts": {"data_files": loose(table, ""), "pictures": loose(pictures, "")},
    }[way]
    send(researcher, boxes="xyxy", **fields)
    assert confirmed(researcher).outcome.startswith("Imported mine: 1 picture, 1 object.")
    thing = Object.objects.get()
    assert thing.box == [10, 150, 40, 40]
    served = researcher.get(reverse("dataset-picture", args=[thing.picture.pk])).content
    assert Image.open(io.BytesIO(served)).size == (100, 200)
