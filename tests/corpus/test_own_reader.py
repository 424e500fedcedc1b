import json

import pytest
from openpyxl import Workbook
from PIL import Image

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Dataset, Expression, Object, Target
from evalsite.corpus.outputs import import_outputs
from evalsite.errors import InputError
from tests.corpus.editing import instances_of

HEADER = "picture,x,y,width,height,expression"
ROWS = [
    ["Image", "X", "Y", "Width", "Height", "Expression", "Category"],
    ["a.png", 100, 50, 80, 40, "left cup", "cup"],
    ["a.png", 10, 20, 30.5, 40, "", "plate"],
    ["b.png", 0, 0, 200, 100, "007", "sign"],
    ["a.png", 100, 50, 80, 40, "cup", ""],
]


@pytest.fixture
def own(tmp_path, settings, db):
    settings.MEDIA_ROOT = tmp_path / "files"
    folder = tmp_path / "own"
    (folder / "images").mkdir(parents=True)
    for name in ("a.png", "b.png"):
        Image.new("RGB", (200, 100)).save(folder / "images" / name)
    return folder


def imported(own, *lines, name="t.csv", **options):
    (own / name).write_text("\n".join(lines))
    return import_dataset("own", own / name, **options)


def lines_of(rows):
    return [",".join(map(str, row)) for row in rows]


def test_rows_of_one_box_are_its_references_and_a_row_without_one_is_a_distractor(own):
    result = imported(own, *lines_of(ROWS))
    assert {
        each.source_id: (each.split, each.object.category, [r.text for r in each.references.order_by("pk")])
        for each in Target.objects.all()
    } == {
        "a.png@100_50_80_40": ("test", "cup", ["left cup", "cup"]),
        "b.png@0_0_200_100": ("test", "sign", ["007"]),
    }
    assert Object.objects.get(targets=None).box == [10, 20, 30.5, 40]
    assert "as in a.png@100_50_80_40" in result.notes[0]


def test_xlsx_json_lines_and_rows_in_another_order_are_the_same_dataset(own):
    imported(own, *lines_of(ROWS))
    book = Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(own / "t.xlsx")
    assert not import_dataset("own", own / "t.xlsx").created
    assert not imported(own, *lines_of(ROWS[n] for n in (0, 3, 2, 1, 4))).created
    assert not imported(own, *(line.replace(",", ", ") for line in lines_of(ROWS))).created
    objects = [
        {"image": "a.png", "bbox": [100, 50, 80, 40], "sentences": ["left cup", "cup"], "label": "cup"},
        {"image": "a.png", "bbox": [10, 20, 30.5, 40], "label": "plate"},
        {"image": "b.png", "bbox": "(0, 0, 200, 100)", "sentences": "007", "label": "sign"},
    ]
    assert not imported(own, *map(json.dumps, objects), name="t.jsonl", boxes="xywh").created


@pytest.mark.parametrize(("column", "cell", "key"), [("", "", "a.png@5_5_9_9"), (",id", ",47.0", "47")])
def test_outputs_can_name_a_target(own, column, cell, key):
    imported(own, HEADER + column, "a.png,5,5,9,9,it" + cell)
    (own / "out.json").write_text(json.dumps([{"ref_id": key, "sent": "that"}]))
    import_outputs("own", "mine", own / "out.json")
    assert Expression.objects.get().target.source_id == key


@pytest.mark.parametrize(
    ("header", "cells", "boxes"),
    [
        ("left,top,w,h", "100,50,80,40", None),
        ("width,height,xmin,ymin,xmax,ymax", "200,100,100,50,180,90", None),
        ("x_center,y_center,width,height", "140,70,80,40", None),
        ("x,y,width,height", "140,70,80,40", "cxcywh"),
        ("x1,x2,y1,y2", "100,179,50,89", "xyxy-inclusive"),
        ("bbox", "0.7 0.7 0.4 0.4", "cxcywh-normalised"),
        ("bbox", '"[0.5, 0.5, 0.9, 0.9]"', "xyxy-normalised"),
    ],
)
def test_every_convention_gives_the_same_box(own, header, cells, boxes):
    imported(own, f"picture,{header},expression", f"a.png,{cells},it", boxes=boxes)
    assert Object.objects.get().box == [100, 50, 80, 40]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["picture,bbox,text", "a.png,1 2 30 40,it"], "does not say how a box is written"),
        (["picture,x1,y1,x2,y2,text", "a.png,1,2,30,40,it"], "Say it with --boxes"),
        (["picture,text", "a.png,it"], "no columns hold a box"),
        ([HEADER + ",bbox", "a.png,1,2,3,4,it,1 2 3 4"], "could each be the box"),
        ([HEADER + ",x", "a.png,1,2,3,4,it,5"], "two columns are named x"),
        ([HEADER, "a.png,1,2,30,40,it", "a.png,100,50,190,90,it"], r"row 3: .*pixels \(--boxes xyxy\)\.$"),
        (
            [HEADER, "a.png,170,70,60,40,it"],
            r"fit if they are centre and size in pixels \(--boxes cxcywh\)\.$",
        ),
        ([HEADER, "a.png,0.1,0.5,0.8,0.2,it", "a.png,0,0,0.5,0.5,it"], r"\(--boxes xywh-normalised\)\.$"),
        (["file,xmin,ymin,xmax,ymax,text", "a.png,150,80,150,95,it"], r"\(--boxes xyxy-inclusive\)\.$"),
        ([HEADER, "a.png,900,900,5,5,it"], "No other convention fits"),
        ([HEADER, "a.png,1,2,,4,it"], "row 2: width should be a number"),
        ([HEADER, "c.png,1,2,3,4,it"], "row 2: the picture c.png was not found"),
        ([HEADER, "../own/images/a.png,1,2,3,4,it"], "row 2: .* leads out of the pictures' folder"),
        ([HEADER, "cats/a.png,1,2,3,4,it", "dogs/a.png,1,2,3,4,it"], "row 3: .* both lead to"),
        (
            [HEADER + ",id", "a.png,1,2,3,4,it,1", "a.png,1,2,3,4,that,2"],
            "row 3: id is '2', but row 2 has '1'",
        ),
        (
            [HEADER + ",id", "a.png,1,2,3,4,it,1", "b.png,1,2,3,4,it,1"],
            "row 3: row 2 gives the id 1 to another",
        ),
        ([HEADER + ",split", "a.png,1,2,3,4,it,"], "row 2: split is empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_explained_and_nothing_is_stored(own, settings, lines, message):
    with pytest.raises(InputError, match=message):
        imported(own, *lines)
    assert not Dataset.objects.exists()
    assert not settings.MEDIA_ROOT.exists()


def test_boxes_in_the_unrotated_frame_are_named_as_such(own):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (200, 100)).save(own / "phone.jpg", exif=exif)
    with pytest.raises(InputError, match=r"phone.jpg \(100x200\).*camera stored \(--boxes xywh-unrotated\)"):
        imported(own, HEADER, "phone.jpg,150,10,40,40,it")


def test_a_full_path_is_looked_for_only_in_the_pictures_folder(own):
    Image.new("RGB", (50, 50)).save(own.parent / "private.png")
    with pytest.raises(InputError, match="was not found"):
        imported(own, HEADER, f"{own.parent / 'private.png'},1,2,3,4,it")
    assert imported(own, HEADER, r"C:\Users\me\images\a.png,1,2,3,4,it").pictures_added == 1


@pytest.mark.parametrize(
    ("bbox", "likely"),
    [
        ([500, 400, 630, 470], "corners in pixels"),
        ([10, 500, 40, 100], "drawn on the rotated picture"),
    ],
)
def test_unc_boxes_outside_the_picture_name_the_likely_convention(folder, bbox, likely):
    with instances_of(folder) as instances:
        for annotation in instances["annotations"]:
            annotation["bbox"] = bbox
    with pytest.raises(InputError, match=f"all fit if they are {likely}"):
        import_dataset("blocks", folder)


@pytest.mark.parametrize(
    ("bbox", "likely"),
    [
        ([0.1, 0.2, 0.3, 0.4], "normalised"),
        ([520, 90, 150, 80], "centre and size"),
        ([25, 40, 30, 45], "percent"),
    ],
)
def test_unc_boxes_that_are_mostly_inside_but_fit_another_convention_get_a_warning(folder, bbox, likely):
    assert not import_dataset("clean", folder).notes
    with instances_of(folder) as instances:
        for annotation in instances["annotations"]:
            annotation["bbox"] = bbox
    [note] = import_dataset("blocks", folder).notes
    assert likely in note
