"""When the screen-sized copies are made, and by whom."""

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from evalsite.corpus import screen_copies
from evalsite.corpus.copies import keep_copy, read_stored
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Object, Picture
from evalsite.crowd import lifecycle, pictures
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, GameTarget
from evalsite.jobs import data_worker, runner, states
from evalsite.jobs.models import Job
from evalsite.jobs.tasks import open_draft
from evalsite.jobs.tasks import screen_copies as screen_work
from evalsite.studies.models import Study, StudyTarget
from tests import crowd, players
from tests.photos import decoded, encoded, write_photos

PHOTOS = {"dataset": "photos", "splits": ["test"]}
STUDY = PHOTOS | {"systems": ["human"], "targets": 2}
SCREEN = (2000, 1500)


@pytest.fixture(autouse=True)
def made(db, settings, tmp_path, monkeypatch):
    """An empty storage. Lists the original of every copy that is made."""
    settings.MEDIA_ROOT, originals, real = tmp_path / "files", [], screen_copies.screen_sized
    monkeypatch.setattr(
        screen_copies, "screen_sized", lambda *given: originals.append(given[0]) or real(*given)
    )
    return originals


@pytest.fixture
def photos(tmp_path):
    import_dataset("photos", write_photos(tmp_path / "photos", 2, scale=4))


def run_next():
    job = data_worker._next_job()
    runner.run(states.claim(job.pk, foreground=False))
    return states.find_job(job.pk)


def run_backlog():
    screen_work.Backlog().queue_if_needed()
    return run_next()


def sizes(model):
    return {decoded(read_stored(file)).size for file in model.objects.values_list("file", flat=True)}


def as_an_earlier_release_left_it():
    for picture in Picture.objects.all():
        default_storage.delete(screen_copies.copies_of([picture.pk])[picture.pk].name)
        full = keep_copy(encoded(decoded(read_stored(picture.file)), quality=92), "jpg")
        StudyTarget.objects.filter(picture=picture).update(file=full)
        GameTarget.objects.filter(picture=picture, object__x__lt=200).update(file=full)
    GameTarget.objects.filter(file__endswith=screen_copies.SUFFIX).update(file="")


def test_a_study_a_game_and_the_console_share_one_copy(photos, made, researcher, monkeypatch):
    step = crowd.Participant(crowd.opened(**STUDY)).step
    round = players.Room(players.opened(**PHOTOS), monkeypatch).pair()[0].round
    assert len(made) == 2
    for url in (step["image"]["url"], round["image"]["url"], f"/pictures/{Picture.objects.first().pk}.jpg"):
        assert decoded(researcher.get(url).content).size == SCREEN
    assert {(each["image"]["width"], each["image"]["height"]) for each in (step, round)} == {(2560, 1920)}
    screen_work.Backlog().queue_if_needed()
    assert (len(made), Job.objects.count()) == (2, 0)


def test_the_smallest_target_sizes_the_copy_whichever_is_asked_about(photos):
    first, second = Picture.objects.order_by("id")
    Object.objects.filter(pk=first.scene.first().pk).update(width=12, height=12)
    Object.objects.create(picture=second, source_id="speck", category="dust", x=1, y=1, width=2, height=2)
    copies = screen_copies.copies_of([first.pk, second.pk]).values()
    assert [decoded(screen_copies.read_or_make(copy)).size for copy in copies] == [(2560, 1920), SCREEN]


@pytest.fixture(params=[Study, Game])
def draft(request, photos):
    if request.param is Study:
        lifecycle.save_draft(crowd.design(**STUDY))
    else:
        lifecycle.save_draft(GameDesign(name="pilot", **PHOTOS))
    return request.param.objects


def test_the_console_opens_a_draft_of_photos_in_one_job(draft, made, researcher):
    pages = {researcher.post("/studies/pilot/draft/open/").url for _ in range(2)}
    assert pages == {page := reverse("job", args=[Job.objects.get().pk])}
    assert (made, draft.get().state) == ([], "draft")
    assert page in researcher.get("/studies/pilot/draft/").text
    job = run_next()
    assert (job.state, job.stage, job.done, job.total) == ("done", "Preparing pictures", 2, 2)
    assert (draft.get().state, len(made)) == ("open", 2)
    assert 'href="/studies/pilot/">Continue' in researcher.get(page).text


def test_many_small_pictures_take_a_job_too(tmp_path, researcher, monkeypatch):
    crowd.import_blocks(tmp_path, pictures=4)
    lifecycle.save_draft(crowd.design())
    monkeypatch.setattr(open_draft, "AT_ONCE", 3)
    assert researcher.post("/studies/pilot/draft/open/").url.startswith("/jobs/")


@pytest.mark.parametrize("change", ["edited", "paused"])
def test_the_job_opens_nothing_that_changed_while_it_worked(draft, change):
    job = open_draft.open_or_queue(draft.get(), "/")
    changes = {"design": draft.get().design | {"seed": 9}} if change == "edited" else {"state": "paused"}

    class Meanwhile(runner.Observer):
        def progress(self, stage, done, total):
            if done:
                draft.update(**changes)

    runner.run(states.claim(job.pk, foreground=False), Meanwhile())
    assert (Job.objects.get().state, draft.get().state) == ("failed", changes.get("state", "draft"))


def test_a_game_opens_after_its_first_pictures_and_a_job_makes_the_rest(tmp_path, made, monkeypatch):
    crowd.import_blocks(tmp_path, pictures=5)
    monkeypatch.setattr("evalsite.game.lifecycle.FIRST_PICTURES", 2)
    speaker, _ = players.Room(players.opened(), monkeypatch).pair()
    assert (len(made), bool(speaker.stored.target.file)) == (2, True)
    assert run_backlog().state == "done"
    assert (len(made), sizes(GameTarget)) == (5, {(640, 480)})


def test_what_an_earlier_release_opened_gets_small_copies_and_keeps_its_digests(photos):
    digests = [crowd.opened(**STUDY).digest, players.opened(**PHOTOS).digest]
    as_an_earlier_release_left_it()
    assert sizes(StudyTarget) == {(2560, 1920)}
    assert run_backlog().state == "done"
    assert sizes(StudyTarget) == sizes(GameTarget) == {SCREEN}
    assert [Study.objects.get().digest, Game.objects.get().digest] == digests


def test_an_earlier_releases_copies_of_small_pictures_stay(tmp_path, client):
    crowd.import_blocks(tmp_path, pictures=4)
    worker = crowd.Participant(crowd.opened())
    as_an_earlier_release_left_it()
    screen_work.Backlog().queue_if_needed()
    assert not Job.objects.exists()
    assert client.get(worker.step["image"]["url"]).content == read_stored(worker.stimulus.target.file)


@pytest.mark.parametrize("lost", [None, "original", "copy"])
def test_a_large_picture_that_is_not_ready_is_made_apart(photos, client, monkeypatch, lost):
    worker, apart = crowd.Participant(crowd.opened(**STUDY)), []
    monkeypatch.setattr(pictures._copier, "run", lambda make, copy: apart.append(copy) or make(copy))
    if lost != "copy":
        as_an_earlier_release_left_it()
    if lost:
        target = worker.stimulus.target
        default_storage.delete(target.file if lost == "copy" else target.picture.file)
    assert {decoded(client.get(worker.step["image"]["url"]).content).size for _ in range(2)} == {SCREEN}
    assert len(apart) == (3 if lost == "original" else 1)


def test_imported_photos_are_prepared_for_the_console_and_a_bad_one_stops_no_other(tmp_path, made):
    (backlog := screen_work.Backlog()).queue_if_needed()
    import_dataset("photos", write_photos(tmp_path / "photos", 2, scale=2))
    default_storage.delete(Picture.objects.get(file_name="0.jpg").file)
    backlog.queue_if_needed()
    job = run_next()
    assert (job.outcome, len(made)) == ("1 picture could not be prepared. The log names them.", 1)
    assert job.log.get().text.startswith("The picture 0.jpg cannot be shown")
    backlog.queue_if_needed()
    assert Job.objects.count() == 1


def test_preparing_gives_way_to_a_job_that_somebody_waits_for(photos, monkeypatch):
    monkeypatch.setattr(screen_work, "LOOK_SECONDS", 0)
    lifecycle.save_draft(crowd.design(**STUDY))
    screen_work.Backlog().queue_if_needed()
    preparing = states.claim(Job.objects.get().pk, foreground=False)
    open_draft.open_or_queue(Study.objects.get(), "/")
    runner.run(preparing)
    ran = [(job.kind, job.state) for job in (run_next(), run_next())]
    assert ran == [("open-draft", "done"), ("prepare-pictures", "done")]
