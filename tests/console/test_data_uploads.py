import io
import json
import shutil
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.test import Client

from analysis.messages import on_page
from evalsite.corpus.archives import unpack
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs import runner, states, transfers
from evalsite.jobs.models import Job
from evalsite.jobs.submit import retry
from tests import samples


@pytest.fixture(autouse=True)
def folder(settings, tmp_path, monkeypatch):
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path / "transfers"
    settings.FILE_UPLOAD_TEMP_DIR.mkdir()
    # The test's transaction is never committed.
    monkeypatch.setattr("django.db.transaction.on_commit", lambda then: then())
    return settings.FILE_UPLOAD_TEMP_DIR


@pytest.fixture
def unc(tmp_path):
    """A dataset's files by their paths: two pictures, and four targets."""
    root = samples.write_unc(tmp_path / "unc", 2).parent
    return {each.relative_to(root).as_posix(): each.read_bytes() for each in root.rglob("*.*")}


def zipped(name, files, method=ZIP_DEFLATED):
    content = io.BytesIO()
    with ZipFile(content, "w", method) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return SimpleUploadedFile(name, content.getvalue())


def loose(files, start):
    return [SimpleUploadedFile(path, data) for path, data in files.items() if path.startswith(start)]


def send(client, url="/datasets/upload/", **fields):
    return client.post(url, {"name": "mine", **fields, "whole": "True"})


def run_last():
    runner.run(states.claim(states.waiting(needs_torch=False).get().pk, foreground=False))
    return Job.objects.latest("id")


def press(client, preview, action, **changes):
    """Press a button of a preview's page, with its form as the page filled it in but for `changes`."""
    return client.post(f"/upload/{preview.pk}/", preview.arguments["answers"] | changes | {"action": action})


def confirmed(client):
    """Run the waiting preview, confirm it, and run the import."""
    press(client, run_last(), "store")
    return run_last()


def question(client):
    """Run the waiting preview, and give the field and the words of what it asks."""
    [(field, [words])] = client.get(f"/upload/{run_last().pk}/").context["form"].errors.items()
    return field, words


@pytest.mark.parametrize("way", ["one zip", "on a Mac", "two zips", "loose", "on the server"])
def test_a_dataset_arrives_whole_however_it_is_sent(researcher, unc, folder, tmp_path, way):
    pictures = {f"my photos/{path.split('/')[-1]}": data for path, data in unc.items() if "images" in path}
    notes = {path: data for path, data in unc.items() if path.startswith("blocks")}
    wrapped = {f"data/{path}": data for path, data in unc.items()} | {"__MACOSX/x/refs(unc).p": b"x"}
    fields = {
        "one zip": {"data_files": zipped("a.zip", unc)},
        "on a Mac": {"data_files": zipped("a.ZIP", wrapped)},
        "two zips": {"data_files": zipped("a.zip", notes), "pictures": zipped("b.zip", pictures)},
        "loose": {"data_files": loose(unc, "blocks"), "pictures": loose(unc, "images")},
        "on the server": {"folder": str(tmp_path / "unc" / "blocks")},
    }[way]
    reply, job = send(researcher, **fields), confirmed(researcher)
    assert on_page(job.status).startswith("Imported mine: 2 pictures, 4 objects.")
    dataset = Dataset.objects.get()
    assert (dataset.targets.count(), dataset.pictures.exclude(file="").count()) == (4, 2)
    assert researcher.get(job.arguments["next"]).url == f"/datasets/{dataset.pk}/"
    [table] = researcher.get(reply.url, follow=True).context["tables"]
    assert table["rows"] == [["testA", "2", "4", "8"]]
    assert list(folder.iterdir()) == []


def test_objects_alone_are_imported_with_advice_that_names_no_command(researcher, unc):
    send(researcher, data_files=SimpleUploadedFile("mine.json", unc["blocks/instances.json"]))
    outcome = on_page(confirmed(researcher).status)
    assert "no expressions yet" in outcome
    assert "Warning: No pictures were found" in outcome
    assert "--" not in outcome
    assert "`" not in outcome


@pytest.mark.parametrize(
    ("changes", "fields", "message"),
    [
        ({"blocks/instances.json": b'{"images": ['}, {}, "a.zip/blocks/instances.json, line 1, column 13"),
        ({}, {"scheme": "umd"}, "a.zip/blocks: there is no refs(umd).p. Choose “Split scheme” from: unc."),
        ({"more/refs(unc).p": b"x"}, {}, "The upload holds several datasets"),
        ({"../../../out.txt": b"x"}, {}, "a.zip: refused"),
        ({"..\\out.txt": b"x"}, {}, "a.zip: refused"),
    ],
)
def test_a_refusal_names_the_users_own_file(researcher, unc, changes, fields, message):
    send(researcher, data_files=zipped("a.zip", unc | changes), **fields)
    assert question(researcher)[1].startswith(message)
    assert not Dataset.objects.exists()


def test_an_import_that_fails_leaves_nothing_and_its_form_keeps_the_answers(researcher, unc, folder):
    send(researcher, data_files=zipped("a.zip", unc), scheme="unc")
    press(researcher, run_last(), "store")
    Dataset.objects.create(name="mine", fingerprint="other data")
    job = run_last()
    assert job.state == "failed"
    assert f'href="{job.arguments["back"]}">Upload again' in researcher.get(f"/jobs/{job.pk}/").text
    form = researcher.get(job.arguments["back"]).context["form"]
    assert (form["name"].value(), form["scheme"].value()) == ("mine", "unc")
    assert list(folder.iterdir()) == []
    with pytest.raises(InputError, match="Upload them again"):
        retry(job.pk)


def test_one_of_several_datasets_can_be_chosen(researcher, unc):
    send(researcher, data_files=zipped("a.zip", unc | {"more/refs(unc).p": b"x"}), part="blocks")
    assert confirmed(researcher).state == "done"
    assert Dataset.objects.get().targets.count() == 4


def test_a_refs_file_that_a_browser_renamed_is_not_passed_over(researcher, unc):
    unc["blocks/refs(unc) (1).p"] = unc.pop("blocks/refs(unc).p")
    send(researcher, data_files=loose(unc, "blocks"))
    assert question(researcher)[1].startswith("refs(unc) (1).p: a file of expressions must have a name like")


def test_an_import_cancelled_at_the_last_moment_stores_nothing(researcher, unc, folder, monkeypatch):
    send(researcher, data_files=zipped("a.zip", unc))
    press(researcher, run_last(), "store")
    finish = states.finish
    monkeypatch.setattr(states, "finish", lambda job, store: (states.cancel(job.pk), finish(job, store)))
    assert run_last().state == "cancelled"
    assert not Dataset.objects.exists()
    assert list(folder.iterdir()) == []


def test_an_upload_that_was_cut_short_is_not_imported(researcher, unc):
    reply = researcher.post("/datasets/upload/", {"name": "mine", "data_files": loose(unc, "blocks/inst")})
    assert "did not arrive whole" in reply.text
    assert not Job.objects.exists()


def test_mistakes_are_shown_beside_their_fields(researcher):
    assert list(send(researcher).context["form"].errors) == ["data_files"]
    form = send(researcher, name="a\tb", folder="relative").context["form"]
    assert list(form.errors) == ["name", "folder"]


@pytest.mark.parametrize(
    ("files", "method", "room", "message"),
    [
        ({"a": bytes(2000)}, ZIP_DEFLATED, 1999, "the server has room for"),
        ({"a": bytes(100_000)}, ZIP_DEFLATED, 10**9, "over 100 times its size"),
        ({"a": b"x"}, ZIP_BZIP2, 10**9, "compression cannot be read"),
    ],
)
def test_a_zip_that_is_too_large_is_not_unpacked(tmp_path, monkeypatch, files, method, room, message):
    monkeypatch.setattr("evalsite.corpus.archives.ALWAYS_ALLOWED", 10_000)
    (tmp_path / "a.zip").write_bytes(zipped("a.zip", files, method).read())
    with pytest.raises(InputError, match=message):
        unpack(tmp_path / "a.zip", tmp_path / "out", room, print)
    assert not (tmp_path / "out").exists()


def test_only_a_researchers_upload_reaches_the_disk(researcher, analyst, settings, monkeypatch):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 10
    opened, new_file = [], TemporaryFileUploadHandler.new_file
    monkeypatch.setattr(
        TemporaryFileUploadHandler, "new_file", lambda *given: (opened.append(given[2]), new_file(*given))
    )
    for name, client in {"stranger": Client(), "analyst": analyst, "researcher": researcher}.items():
        client.handler.enforce_csrf_checks = True
        client.cookies["csrftoken"] = "a" * 32
        send(client, csrfmiddlewaretoken="a" * 32, data_files=SimpleUploadedFile(name, b"{}"))
    monkeypatch.setattr(transfers, "RESERVE", 10**30)
    reply = send(researcher, csrfmiddlewaretoken="a" * 32, data_files=SimpleUploadedFile("full", b"{}"))
    assert "has room for 0" in reply.text
    assert opened == ["researcher"]


def test_outputs_are_replaced_only_when_asked(researcher, blocks):
    dataset = Dataset.objects.get()

    def upload(**fields):
        file = SimpleUploadedFile("my run.json", b'{"predictions": [{"ref_id": 0, "sent": "new"}]}')
        send(researcher, f"/datasets/upload/{dataset.pk}/", system="alpha", file=file, **fields)

    upload()
    _, refusal = question(researcher)
    assert refusal.startswith("my run.json: 'alpha' already has different text")
    assert refusal.endswith("tick “Replace different text”.")
    upload(replace="on", decoder="greedy")
    assert "0 new, 1 replaced" in confirmed(researcher).outcome
    assert dataset.systems.get(name="alpha").origin == {"decoder": "greedy"}
    file = researcher.get(f"/datasets/{dataset.pk}/outputs.json?system=alpha")
    assert json.loads(file.content)["predictions"][0] == {"ref_id": 0, "sent": "new"}


def test_outputs_come_in_several_files_with_their_own_columns(researcher, blocks):
    dataset = Dataset.objects.get()

    def upload(**fields):
        files = [SimpleUploadedFile(f"{name}.csv", f"item,guess\n5000,{name}".encode()) for name in "ba"]
        send(researcher, f"/datasets/upload/{dataset.pk}/", system="new", file=files, **fields)

    upload()
    assert question(researcher)[1].endswith("Name the columns with “Id column” and “Text column”.")
    upload(id_column="item", text_column="guess", ids="ann")
    assert "2 expressions for 1 target" in confirmed(researcher).outcome
    file = researcher.get(f"/datasets/{dataset.pk}/outputs.json?system=new")
    assert json.loads(file.content)["predictions"] == [{"ref_id": 0, "sent": text} for text in "ba"]


def test_a_downloaded_dataset_uploads_as_the_same_data(researcher, analyst, blocks, folder):
    dataset = Dataset.objects.get()
    for _ in range(2):
        analyst.post(f"/datasets/{dataset.pk}/pack/")
    run_last()
    content = b"".join(analyst.get(f"/datasets/download/{dataset.pk}.zip").streaming_content)
    send(researcher, data_files=SimpleUploadedFile("blocks.zip", content))
    confirmed(researcher)
    copy = Dataset.objects.get(name="mine")
    assert (copy.fingerprint, copy.pictures.exclude(file="").count()) == (dataset.fingerprint, 12)
    shutil.rmtree(folder)
    assert analyst.get(f"/datasets/download/{dataset.pk}.zip").url == f"/datasets/{dataset.pk}/"
