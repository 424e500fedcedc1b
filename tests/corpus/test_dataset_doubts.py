"""Datasets that could be misread are asked about, and those that cannot be read are explained."""

import io
import json
import zipfile

import pytest
from django.core.management import call_command
from PIL import Image

from analysis.messages import on_page
from evalsite.corpus.datasets import Source, import_dataset, preview_import
from evalsite.corpus.models import Dataset, Object, Picture, Reference, Target
from evalsite.corpus.outputs import import_outputs
from evalsite.corpus.records import ReadOptions
from evalsite.errors import InputError
from tests.corpus.parquets import lmms_rows, write_parquet
from tests.corpus.test_dataset_formats import berkeley, read, zip_of
from tests.samples import write_outputs

HEADER = "image,x,y,width,height,text"
PERCENT = """image,x,y,width,height,original_width,original_height,text,id
a.png,25,40,30,45,1600,1200,the left cup,t1
b.png,60,10,20,35,1600,1200,the tall hedge,t2"""
RECORD = {"image": "a.png", "x": 10, "y": 20, "w": 300, "h": 200, "expression": "top left cup"}
LABELME = {"shapes": [{"label": "cup", "points": [[10, 20], [31, 22]], "shape_type": "rectangle"}]}


def png(size=(1600, 1200), colour=0, **saving):
    Image.new("1", size, colour).save(content := io.BytesIO(), "PNG", **saving)
    return content.getvalue()


@pytest.fixture
def table(tmp_path, settings, db):
    """Write a table beside two pictures of 1600x1200."""
    settings.MEDIA_ROOT = tmp_path / "files"
    (folder := tmp_path / "own").mkdir()
    for name in ("a.png", "b.png"):
        (folder / name).write_bytes(png())

    def written(*lines, name="t.csv", encoding="utf-8"):
        (folder / name).write_text("\n".join(lines), encoding)
        return folder / name

    return written


def texts():
    return list(Reference.objects.order_by("pk").values_list("text", flat=True))


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("boxes", "box"), [("xywh-percent", [400, 480, 480, 540]), ("xywh", [25, 40, 30, 45])]
)
def test_percentages_are_asked_about(table, boxes, box):
    with pytest.raises(InputError, match=r"top-left 100x100.*--boxes xywh-percent.*--boxes xywh\.") as raised:
        import_dataset("own", table(PERCENT))
    assert (raised.value.field, Dataset.objects.exists()) == ("boxes", False)
    import_dataset("own", table(PERCENT), boxes=boxes)
    assert Object.objects.get(source_id="t1").box == box


@pytest.mark.parametrize(
    ("rows", "likely"),
    [
        (["a.png,25,40,30,45,it"], "xywh-percent"),
        (["a.png,25%,40%,30%,45%,it"], "xywh-percent"),
        ([f"a.png,{100 * n},400,300,450,it" for n in range(7)], "xywh-1000"),
    ],
)
def test_scaled_boxes_are_told_by_their_numbers_alone(table, rows, likely):
    with pytest.raises(InputError, match=f"--boxes {likely}"):
        import_dataset("own", table(HEADER, *rows))


def test_one_box_beyond_the_corner_shows_that_all_are_pixels(table):
    rows = [f"a.png,{10 * n},40,30,45,it" for n in range(7)]
    assert import_dataset("own", table(HEADER, *rows, "a.png,1100,5,50,50,it")).objects == 8


def test_scaled_boxes_that_leave_a_small_picture_are_named(table):
    path = table(HEADER, "a.png,600,500,300,450,it")
    path.with_name("a.png").write_bytes(png((640, 480)))
    with pytest.raises(InputError, match="--boxes xywh-1000"):
        import_dataset("own", path)


@pytest.mark.parametrize(
    ("cell", "boxes"),
    [
        ("25% 40% 55% 85%", "xyxy-percent"),
        ("40 62.5 30 45", "cxcywh-percent"),
        ("250 400 550 850", "xyxy-1000"),
        ("400 250 850 550", "yxyx-1000"),
    ],
)
def test_every_scale_gives_the_same_box(table, cell, boxes):
    import_dataset("own", table("image,bbox,text", f"a.png,{cell},it"), boxes=boxes)
    assert Object.objects.get().box == [400, 480, 480, 540]


@pytest.mark.parametrize("other", ["caption", "answer", "text_2", "Generated text", "text_de"])
def test_of_several_columns_of_text_one_must_be_chosen(table, other):
    path = table(f"{HEADER},{other}", "a.png,900,5,200,50,first,second")
    with pytest.raises(InputError, match=f"'text' and '{other}' could each be.*--text-column"):
        import_dataset("own", path)
    said = import_dataset("own", path, text_column=other).columns
    assert texts() == ["second"]
    assert f"expression from '{other}'" in said
    assert said.endswith("to break results down by: 'text'.")


def test_the_columns_read_are_printed_and_plain_extras_raise_no_question(table, capsys):
    path = table("Image,x,y,w,h,Expression,expression_id,answer,label", "a.png,900,5,200,50,it,e1,yes,cup")
    call_command("import_dataset", "own", path)
    assert (
        "Columns read: picture from 'Image'; expression from 'Expression'; category from 'label'; "
        "box from 'x', 'y', 'w', 'h'. "
        "Kept for each target, to break results down by: 'expression_id', 'answer'."
    ) in capsys.readouterr().out


def test_a_label_can_be_the_expression(table):
    path = table("image,x,y,w,h,label", "a.png,900,5,200,50,left cup")
    with pytest.raises(InputError, match="--text-column"):
        import_dataset("own", path)
    import_dataset("own", path, text_column="label")
    assert (texts(), Object.objects.get().category) == (["left cup"], "object")


@pytest.mark.parametrize(("meaning", "kept"), [("empty", ["it"]), ("text", ["it", "NA"])])
def test_a_placeholder_is_asked_about(table, meaning, kept):
    path = table(HEADER, "a.png,900,5,200,50,it", "a.png,5,5,200,50,NA", "b.png,5,5,200,50,{}")
    with pytest.raises(InputError, match=r"row 3: .*'NA'.*--placeholders empty"):
        import_dataset("own", path)
    assert import_dataset("own", path, placeholders=meaning).objects == 3
    assert texts() == kept


@pytest.mark.parametrize("cells", ["#N/A,cup,1", "it,#REF!,1", "it,cup,#VALUE!"])
def test_an_error_cell_is_refused(table, cells):
    with pytest.raises(InputError, match=r"row 2: .* spreadsheet's error #"):
        import_dataset("own", table(f"{HEADER},category,id", f"a.png,900,5,200,50,{cells}"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("text", [json.dumps([RECORD], indent=1), f"{json.dumps(RECORD)}\n" * 2])
def test_json_records_are_a_table(table, text, encoding):
    import_dataset("own", table(text, name="own.json", encoding=encoding))
    assert (Target.objects.get().object.box, set(texts())) == ([10, 20, 300, 200], {"top left cup"})


def test_a_list_of_nested_expressions_is_not_taken_for_none(table):
    records = [
        RECORD | {"said": [{"sent": "a"}]},
        RECORD | {"x": 900, "said": [{"sent": "b"}, {"sent": "c"}]},
    ]
    with pytest.raises(InputError, match=r"row 2: said\.sent is in a list"):
        import_dataset("own", table(json.dumps(records), name="own.json"), text_column="said.sent")


def test_excels_encodings_are_read(table):
    lines = [HEADER, "a.png,900,5,200,50,the café"]
    with pytest.raises(InputError, match="--encoding"):
        import_dataset("own", table(*lines, encoding="cp1252"))
    call_command("import_dataset", "own", table(*lines, encoding="cp1252"), "--encoding", "cp1252")
    import_dataset("wide", table(*(n.replace(",", "\t") for n in lines), name="t.txt", encoding="utf-16"))
    assert texts() == ["the café", "the café"]


def test_berkeleys_file_of_all_splits_is_left_out(tmp_path):
    train, test = {"7_1": ["red door"]}, {"7_2": ["tall tree"]}
    reading = read(berkeley(tmp_path, train=train, test=test, all=train | test))
    assert {each.id: each.split for each in reading.records.targets} == {"7_1": "train", "7_2": "test"}
    (tmp_path / "referit_query_train.json").unlink()
    assert "Targets that only it has: 1." in read(tmp_path).notes[-1]
    assert len(read(tmp_path / "referit_query_all.json").records.targets) == 2


@pytest.mark.parametrize(
    ("name", "content", "tool"),
    [
        ("a.json", json.dumps(LABELME), "LabelMe"),
        ("labels/train/a.txt", "0 0.5 0.5 0.2 0.2\n", "YOLO"),
        ("a.xml", "<annotation><filename>a.png</filename></annotation>", "Pascal VOC"),
        ("a.xml", '<?xml version="1.0"?>\n<annotations><version>1.1</version></annotations>', "CVAT"),
        ("a.json", '[{"annotations": [{"result": [{"from_name": "label"}]}]}]', "Label Studio"),
    ],
)
def test_another_tools_files_are_named_with_the_way_to_convert_them(tmp_path, db, name, content, tool):
    file = tmp_path / "set" / name
    file.parent.mkdir(parents=True)
    for each in (file, file.with_stem("b")):
        each.write_text(content)
    for given in (file, tmp_path / "set", zip_of(tmp_path / "set")):
        with pytest.raises(InputError, match=f"does not read {tool}.*COCO.*a table with the columns"):
            import_dataset("own", given)


def test_what_is_missing_is_asked_for_in_the_forms_words(table, folder):
    (folder / "instances.json").unlink()
    for path, said in (
        (folder, "needs instances.json, which holds its boxes. Choose the files together"),
        (table(HEADER, "c.png,900,5,200,50,it"), "not found. Upload it with the table, or under “Pictures”."),
    ):
        with pytest.raises(InputError) as raised:
            import_dataset("own", path)
        assert said in on_page(raised.value)


def test_pictures_in_a_zips_subfolders_are_found_unless_two_have_the_name(table, tmp_path):
    files = {"t.csv": f"{HEADER}\na.png,900,5,200,50,it\nb.png,900,5,200,50,it"}
    files |= {"day1/a.png": png(), "day2/noon/b.png": png(), "day1/cover.png": "", "day2/noon/cover.png": ""}
    assert import_dataset("own", zipped(tmp_path / "a.zip", files)).pictures_added == 2
    with pytest.raises(InputError, match=r"a\.png could be .*day1/a\.png or .*day2/a\.png"):
        import_dataset("two", zipped(tmp_path / "b.zip", files | {"day2/a.png": png()}))


def test_annotated_pictures_are_found_in_a_zips_subfolders(folder, images):
    for number, picture in enumerate(sorted(images.iterdir())):
        (place := folder.parent / f"day{number % 2}").mkdir(exist_ok=True)
        picture.rename(place / picture.name)
    assert import_dataset("blocks", zip_of(folder.parent)).pictures_added == 6


def test_a_preview_stores_nothing_and_shows_what_would_be(table, folder, images, settings, tmp_path):
    exif, path = Image.Exif(), table(HEADER, "a.png,900,1300,200,50,it")
    exif[0x0112] = 6
    path.with_name("a.png").write_bytes(png(exif=exif))
    shard = write_parquet(tmp_path / "hub" / "testA.parquet", lmms_rows(folder, images, "testA"))
    own, unc, embedded = (
        preview_import(Source("new", each, ReadOptions(), [], ""))
        for each in (path, zip_of(folder.parent), shard)
    )
    assert Image.open(io.BytesIO(own.pictures["a.png"])).size == (1200, 1600)
    assert (own.records.objects[0].box, own.splits) == ((900, 1300, 200, 50), [("test", 1, 1, 1)])
    assert unc.pictures["1000"] == embedded.pictures["1000"] == min(images.iterdir()).read_bytes()
    assert (Dataset.objects.exists(), settings.MEDIA_ROOT.exists()) == (False, False)


def test_only_a_dataset_that_nothing_uses_is_replaced(table, settings, tmp_path, capsys):
    def stored():
        return [
            each.relative_to(settings.MEDIA_ROOT).as_posix() for each in settings.MEDIA_ROOT.rglob("*.png")
        ]

    import_dataset("own", table(f"{HEADER},id", "a.png,900,5,200,50,wrong,1"))
    path, before = table(f"{HEADER},id", "b.png,900,5,200,50,right,1"), stored()
    path.with_name("b.png").write_bytes(png(colour=1))
    with pytest.raises(InputError, match="--replace"):
        import_dataset("own", path)
    assert stored() == before
    call_command("import_dataset", "own", path, "--replace")
    assert "Replaced own" in capsys.readouterr().out
    assert (texts(), Picture.objects.get().file_name) == (["right"], "b.png")
    import_outputs("own", "mine", write_outputs(tmp_path / "o.json", [(1, "that")]))
    with pytest.raises(InputError, match="mine"):
        import_dataset("own", table(HEADER, "a.png,900,5,200,50,third"), replace=True)
    assert texts() == ["right"]
