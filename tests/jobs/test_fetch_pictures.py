import io
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from PIL import Image

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Picture
from evalsite.crowd.design_file import read_keys
from evalsite.crowd.lifecycle import open_subject, save_draft
from evalsite.errors import InputError
from evalsite.game.kind import GAME
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from evalsite.studies.study_file import parse_design
from tests.conftest import signed_in
from tests.loopback import serving
from tests.samples import write_unc

KEYS = 'name = "{0}"\ndataset = "{0}"\nsplits = ["testA"]\ntargets = 3\npractice = 1\nchecks = 1\n'


@pytest.fixture
def coco(db, tmp_path, settings):
    """The dataset `bare` has 24 pictures, which only the server holds."""
    settings.MEDIA_ROOT = tmp_path / "files"
    folder = write_unc(tmp_path / "source", 24, ("testA", "testB"))
    images = (tmp_path / "source/images/mscoco/images/train2014").rename(tmp_path / "served")
    import_dataset("bare", folder)
    made = SimpleNamespace(folder=folder, images=images, asked=[], faults={})

    def answer(method, path):
        made.asked.append(path)
        name = path.removeprefix("/train2014/")
        return made.faults.get(name) or (200, {}, (images / name).read_bytes())

    with serving(answer) as made.url:
        yield made


def fetch(coco, *words):
    return call_command("fetch_pictures", *map(str, words), "--from", coco.url)


def held():
    return Picture.objects.filter(dataset__name="bare").exclude(file="").count()


def files(coco, tmp_path, more):
    import_dataset("full", coco.folder, coco.images)
    for name in ("bare", "full"):
        (tmp_path / f"{name}.toml").write_text(KEYS.format(name) + more)
    return tmp_path / "bare.toml", tmp_path / "full.toml"


@pytest.mark.parametrize("seed", [1, 2])
def test_a_study_gets_the_draw_that_it_would_have_with_every_picture(coco, tmp_path, seed):
    bare, full = files(coco, tmp_path, f'task = "locate"\nsystems = ["human"]\nseed = {seed}')
    with pytest.raises(InputError, match=f"fetch_pictures {bare}"):
        call_command("study", "create", str(bare))
    fetch(coco, bare, "--yes")
    studies = [open_subject(save_draft(parse_design(read_keys(file))).design.name) for file in (bare, full)]
    ours, whole = (
        list(each.targets.order_by("id").values_list("source__source_id", "box")) for each in studies
    )
    assert (ours, studies[0].notes) == (whole, studies[1].notes)
    assert len(coco.asked) == held() == len(whole) < 12


def test_a_game_gets_the_draw_that_it_would_have_with_every_picture(coco, tmp_path):
    bare, full = files(coco, tmp_path, "")
    fetch(coco, bare, "--yes")
    games = [open_subject(save_draft(GAME.design(read_keys(file))).design.name) for file in (bare, full)]
    columns = ("picture__source_id", "object__source_id", "reserved")
    ours, whole = (list(each.targets.order_by("id").values_list(*columns)) for each in games)
    assert ours == whole
    assert len(coco.asked) == len({row[0] for row in whole}) < 24


def test_it_says_how_many_and_asks_first(coco, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("no\n"))
    with pytest.raises(InputError, match="Not confirmed"):
        fetch(coco, "bare", "--split", "testB")
    assert f"To download from {coco.url}: 12." in capsys.readouterr().err
    assert coco.asked == []


def test_bad_downloads_are_not_attached_and_a_second_run_fetches_only_those(coco):
    names = [f"COCO_train2014_{number:012}.jpg" for number in range(1000, 1010, 2)]
    small, whole = io.BytesIO(), (coco.images / names[0]).read_bytes()
    Image.new("RGB", (64, 48)).save(small, "JPEG")
    faults = [(200, {}, small.getvalue()), (200, {}, b"<html>"), (404, {}, b""), (200, {}, whole[:3000])]
    coco.faults = dict(zip(names, [*faults, (200, {"Content-Length": 10**6}, whole)], strict=True))
    with pytest.raises(InputError, match=r"(?s)Attached 7 of 12.*64x48, but annotated as 640x480.*HTTP 404"):
        fetch(coco, "bare", "--split", "testA", "--yes")
    assert held() == 7
    coco.faults, coco.asked = {}, []
    fetch(coco, "bare", "--split", "testA", "--yes")
    assert (sorted(coco.asked), held()) == ([f"/train2014/{name}" for name in names], 12)
    assert "nothing was downloaded" in fetch(coco, "bare", "--split", "testA")


def test_the_console_offers_each_split_as_one_job(coco, monkeypatch):
    monkeypatch.setattr("evalsite.corpus.coco_download.COCO", coco.url)
    client, page = signed_in("researcher"), f"/datasets/{Picture.objects.first().dataset_id}/"
    assert "testB: 12 pictures" in client.get(page).text
    for split in ("testB", "testB", "unknown"):
        client.post(f"{page}fetch/", {"split": split})
    runner.run(states.claim(Job.objects.get().pk, foreground=False))
    assert (Job.objects.get().state, held()) == ("done", 12)
    assert "testB: " not in client.get(page).text


def test_it_gives_up_on_a_server_that_only_fails(coco):
    coco.faults = {file.name: (503, {}, b"") for file in coco.images.iterdir()}
    with pytest.raises(InputError, match=r"(?s)Attached 0 of 24.*HTTP 503.*14 more"):
        fetch(coco, "bare", "--yes")


def test_a_picture_that_is_not_cocos_is_never_asked_for(coco):
    Picture.objects.filter(source_id="1000").update(file_name="kitchen.jpg")
    with pytest.raises(InputError, match="not COCO's, such as kitchen"):
        fetch(coco, "bare", "--yes")
    assert coco.asked == []
