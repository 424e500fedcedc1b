"""An upload is shown first, and stored only when the researcher confirms what was shown."""

import base64
import io
import os
import time

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from evalsite.backups.contents import home_files
from evalsite.corpus.models import Dataset, Object, System
from evalsite.corpus.outputs import export_outputs
from evalsite.jobs import sidecars, transfers
from evalsite.jobs.models import Job
from evalsite.judgments.models import Import
from tests.console.test_data_uploads import (  # noqa: F401
    confirmed,
    folder,
    press,
    question,
    run_last,
    send,
    zipped,
)

WORKER_ID = "A2SECRETWORKER"


def send_photo(client, box="10 150 50 190", size=(200, 100), **fields):
    """Upload a table and a phone's photo, which a viewer turns by a quarter."""
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", size).save(photo, "JPEG", exif=exif)
    files = {"t.csv": f"picture,bbox,expression\na.jpg,{box},the <cup>", "a.jpg": photo.getvalue()}
    return send(client, data_files=zipped("a.zip", files), **{"boxes": "xyxy"} | fields)


def send_outputs(client, content=b"ref_id,sent\n0,the <cup>", name="o.csv", **fields):
    address = f"/datasets/upload/{Dataset.objects.get(name='blocks').pk}/"
    return send(client, address, system="new", file=SimpleUploadedFile(name, content), **fields)


def send_judgments(client, **fields):
    table = f"item,worker,good\nthe <cup>,{WORKER_ID},yes\n".encode()
    file = SimpleUploadedFile("j.csv", table)
    return send(client, "/judgments/upload/", file=file, item="item", ratings="good", **fields)


def stored():
    return Dataset.objects.count() + System.objects.count() + Import.objects.count()


each_kind = pytest.mark.parametrize("sender", [send_photo, send_outputs, send_judgments])


@each_kind
def test_it_is_shown_first_and_stored_once(researcher, blocks, folder, sender):  # noqa: F811
    before, address = stored(), sender(researcher).url
    assert "data-live" in researcher.get(address).text
    press(researcher, Job.objects.get(), "store")
    preview, page = run_last(), researcher.get(address).text
    assert ("the &lt;cup&gt;" in page, "<cup>" in page, str(folder) in page) == (True, False, False)
    assert stored() == before
    assert researcher.get(f"/jobs/{preview.pk}/").context["next"] == address

    first, second = (press(researcher, preview, action).url for action in ("store", "store"))
    assert press(researcher, preview, "discard").url == first == second == f"/jobs/{run_last().pk}/"
    assert (stored(), Job.objects.count(), list(folder.iterdir())) == (before + 1, 2, [])


@each_kind
@pytest.mark.parametrize("was_read", [True, False])
def test_discarding_frees_the_files_for_good(researcher, blocks, folder, sender, was_read):  # noqa: F811
    sender(researcher)
    preview = run_last() if was_read else Job.objects.get()
    press(researcher, preview, "discard")
    press(researcher, preview, "store")
    assert (list(folder.iterdir()), Job.objects.get().state) == ([], "cancelled")


@pytest.mark.parametrize(("sender", "hours"), [(send_photo, 24), (send_judgments, 1)])
def test_an_abandoned_upload_is_removed(researcher, folder, monkeypatch, sender, hours):  # noqa: F811
    monkeypatch.setattr(sidecars, "keep_beside_site", lambda words, is_needed: is_needed())
    address, preview = sender(researcher).url, run_last()
    [kept] = folder.iterdir()
    for age in (hours - 0.1, hours + 0.1):
        assert kept.exists()
        os.utime(kept, (time.time() - 3600 * age,) * 2)
        sidecars.supervise_plain_jobs()
    press(researcher, preview, "store")
    assert (list(folder.iterdir()), Job.objects.count()) == ([], 1)
    assert f'?again={preview.pk}">Upload again' in researcher.get(address).text


def test_a_picture_is_shown_upright_with_its_box_and_is_not_copied(researcher, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    address = send_photo(researcher).url
    run_last()
    [scene] = researcher.get(address).context["result"]["scenes"]
    shown = Image.open(io.BytesIO(base64.b64decode(scene["src"].split(",")[1])))
    assert (shown.size, scene["boxes"]) == ((100, 200), [["target", [10, 150, 40, 40]]])
    assert not default_storage.exists("pictures")


def test_workers_ids_reach_no_page_job_or_backup(researcher, analyst, folder, settings):  # noqa: F811
    settings.HOME = folder.parent
    address, preview = send_judgments(researcher).url, run_last()
    page = researcher.get(address).text
    assert ("w0001" in page, WORKER_ID in page, analyst.get(address).status_code) == (True, False, 403)
    press(researcher, preview, "store")
    assert WORKER_ID in next(folder.rglob("j.csv")).read_text()
    assert [name for name, _ in home_files()] == []
    assert run_last().state == "done"
    assert WORKER_ID not in str(list(Job.objects.values()))


def test_a_restored_import_of_judgments_asks_for_its_file_again(researcher):
    send_judgments(researcher)
    press(researcher, preview := run_last(), "store")
    transfers.remove(preview.arguments["upload"])
    assert run_last().outcome.endswith("Upload them again.")


@pytest.mark.parametrize(
    ("content", "answer", "text"),
    [
        (b"ref_id,sent,generated\n0,people,model", {"text_column": "generated"}, "model"),
        (b"ref_id,sent\n0,NA", {"placeholders": "empty"}, ""),
        ("ref_id,sent\n0,café".encode("cp1252"), {"encoding": "cp1252"}, "café"),
    ],
)
def test_a_question_is_answered_without_sending_the_file_again(researcher, blocks, content, answer, text):
    send_outputs(researcher, content)
    assert [question(researcher)[0]] == list(answer)
    press(researcher, Job.objects.get(), "preview", **answer)
    confirmed(researcher)
    assert export_outputs("blocks", "new") == [{"ref_id": 0, "sent": text}]


def test_ids_that_look_like_another_datasets_are_stored_once_confirmed(researcher, blocks):
    send_outputs(researcher, b"ref_id,sent\n1,a\n7001,b\n7002,c\n7003,d")
    assert question(researcher)[0] == "confirm"
    press(researcher, Job.objects.get(), "preview", confirm="on")
    confirmed(researcher)
    assert export_outputs("blocks", "new") == [{"ref_id": 1, "sent": "a"}]


def test_each_system_of_a_file_gets_its_own_table_on_the_page_of_the_import(researcher, blocks):
    send_outputs(researcher, b"ref_id,sent,model\n0,left,a\n0,right,b", system_column="model")
    first, second = researcher.get(f"/jobs/{confirmed(researcher).pk}/").context["tables"]
    assert [row[0] for row in first["rows"] + second["rows"]] == ["testA", "testA"]
    assert (first["after"][:14], second["after"][:11]) == ("Imported new-b", "Read o.csv:")


def test_boxes_that_look_like_percentages_are_asked_about(researcher):
    send_photo(researcher, "25 40 30 45", (1200, 1600), boxes="")
    assert question(researcher)[0] == "boxes"
    press(researcher, Job.objects.get(), "preview", boxes="xywh-percent")
    confirmed(researcher)
    assert Object.objects.get().box == [400, 480, 480, 540]


def test_a_dataset_is_replaced_only_when_asked_and_confirmed(researcher):
    send_photo(researcher)
    confirmed(researcher)
    send_photo(researcher, "20 150 50 190")
    assert question(researcher)[0] == "replace"
    press(researcher, Job.objects.last(), "preview", replace="on")
    preview = run_last()
    assert Object.objects.get().box == [10, 150, 40, 40]
    press(researcher, preview, "store")
    run_last()
    assert Object.objects.get().box == [20, 150, 30, 40]


def test_only_what_was_previewed_is_stored(researcher):
    send_photo(researcher)
    second = press(researcher, first := run_last(), "store", name="other").url
    assert run_last().kind == Job.Kind.PREVIEW_UPLOAD
    assert press(researcher, first, "store").url == second
    assert (Job.objects.count(), stored()) == (2, 0)
    assert "name" in press(researcher, Job.objects.last(), "store", name="").context["form"].errors


def test_outputs_are_not_stored_in_a_dataset_that_was_replaced_since_their_preview(researcher, blocks):
    send_outputs(researcher)
    press(researcher, run_last(), "store")
    Dataset.objects.update(fingerprint="other data")
    assert (run_last().state, System.objects.filter(name="new").exists()) == ("failed", False)


def test_a_question_cannot_be_confirmed_away(researcher, blocks):
    send_outputs(researcher, b"ref_id,sent,generated\n0,people,model")
    assert confirmed(researcher).kind == Job.Kind.PREVIEW_UPLOAD


@pytest.mark.parametrize("name", ["a/b", "-"])
def test_a_name_that_judgments_cannot_have_is_asked_about(researcher, name):
    send_judgments(researcher, name=name)
    assert question(researcher)[0] == "name"


def test_choosing_other_files_keeps_the_answers(researcher, blocks, folder):  # noqa: F811
    send_outputs(researcher, decoder="greedy", confirm="on")
    form = researcher.get(press(researcher, run_last(), "other-files").url).context["form"]
    assert (form["system"].value(), form["decoder"].value(), list(folder.iterdir())) == ("new", "greedy", [])
    assert not form["confirm"].value()


def test_a_zip_of_outputs_is_refused_in_the_forms_words(researcher, blocks):
    form = send_outputs(researcher, zipped("a.zip", {"o.csv": "x"}).read(), "runs.ZIP").context["form"]
    assert form.errors == {"file": ["runs.ZIP is a zip. Unzip it, and choose the files of outputs in it."]}
