import json
from collections import Counter
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError
from PIL import Image

from evalsite.corpus.models import Picture
from evalsite.studies.models import Answer, Trial, Worker
from tests.crowd import RATINGS, Participant, fill, knock, opened, post
from tests.samples import BOXES, SIZE

pytestmark = pytest.mark.usefixtures("blocks")


def test_an_assignment_is_locate_then_rate_for_each_picture_and_then_a_code():
    worker, seen = Participant(opened(targets=2)), []
    while worker.step["kind"] != "done":
        seen.append((worker.step["kind"], *worker.step["progress"].values()))
        worker.send({"box": None, "ratings": RATINGS})
    assert seen == [("locate", 1, 2), ("rate", 1, 2), ("locate", 2, 2), ("rate", 2, 2)]
    assert worker.step["code"] == worker.refresh()["code"] != ""


def test_a_study_without_questions_has_no_rate_step():
    worker = Participant(opened(targets=1, questions=[]))
    worker.send({"box": None})
    assert worker.step["kind"] == "done"


def test_the_stated_number_of_workers_fills_the_study_exactly():
    study = opened(targets=10, systems=["alpha", "beta", "human"], batch=6)
    assert fill(study) == 15
    assert set(Counter(Trial.objects.exclude(finished_at=None).values_list("stimulus")).values()) == {3}
    shares = Counter((trial.worker_id, *trial.stimulus.systems) for trial in Trial.objects.all())
    assert (len(shares), set(shares.values())) == (45, {2})
    assert (knock(study).json()["error"], Worker.objects.count()) == ("full", 15)


def test_workers_get_their_pictures_in_different_orders():
    study = opened(targets=12)
    fill(study)
    orders = {tuple(w.trials.order_by("position").values_list("picture")) for w in study.workers.all()}
    assert len(orders) == 6


def test_the_database_itself_refuses_a_second_meeting_with_a_picture():
    Participant(opened())
    trial = Trial.objects.first()
    trial.pk, trial.key, trial.position = None, "other", 99
    with pytest.raises(IntegrityError):
        trial.save()


def test_nothing_gives_the_answer_or_the_system_away(client):
    study = opened()
    worker = Participant(study)
    assert set(worker.step) == {"id", "kind", "text", "image", "progress", "preload"}
    page, picture = client.get(f"/s/{study.key}"), client.get(worker.step["image"]["url"])
    sent = json.dumps(worker.step) + page.text + str(picture.headers)
    assert not [word for word in ("alpha", "beta", "human", "COCO", "pilot") if word in sent]
    assert not page.cookies
    assert "X-Frame-Options" not in page.headers


@pytest.mark.parametrize("reveal", [True, False])
def test_the_target_is_shown_once_the_box_is_locked_if_the_study_says_so(reveal):
    worker = Participant(opened(reveal_target=reveal))
    colour = next(colour for colour in BOXES if colour in worker.step["text"])
    worker.send({"box": [1, 2, 3, 4]})
    assert worker.step["box"] == [1, 2, 3, 4]
    assert worker.step.get("target") == (BOXES[colour] if reveal else None)


def test_a_picture_reaches_workers_without_its_metadata(client):
    exif, content = Image.Exif(), BytesIO()
    exif[274], exif[270] = 6, "COCO_train2014"
    Image.new("L", SIZE).save(content, "JPEG", exif=exif, comment="COCO_train2014")
    Picture.objects.update(file=default_storage.save("turned.jpg", ContentFile(content.getvalue())))
    served = client.get(Participant(opened()).step["image"]["url"]).content
    assert b"COCO" not in served
    assert (Image.open(BytesIO(served)).size, dict(Image.open(BytesIO(served)).getexif())) == (SIZE, {})


def test_sending_an_answer_again_changes_nothing():
    worker = Participant(opened())
    first = worker.step["id"]
    worker.send({"box": [1, 2, 3, 4]}, seconds=2.5)
    again = post("answer", {"step": first, "answer": {"box": [9, 9, 9, 9]}}, worker.token)
    assert again.json()["step"] == worker.step
    assert list(Answer.objects.values_list("data", "seconds")) == [({"box": [1, 2, 3, 4]}, 2.5)]


def test_joining_again_with_the_same_nonce_is_the_same_worker():
    study = opened()
    first, second = (Participant(study, nonce="n" * 16) for _ in range(2))
    assert (first.token, first.step, Worker.objects.count()) == (second.token, second.step, 1)


@pytest.mark.parametrize(
    "box",
    [
        *([1, 2, 3], [1, 2, 0, 4], [5, 5, -1, 4], [600, 2, 50, 4], [-5, 2, 50, 4], [1, 2, 3, 10**400]),
        *(
            [1, 2, 3, "4"],
            [True, 2, 3, 4],
            [1, 2, float("nan"), 4],
            [1, 2, float("inf"), 4],
            [],
            False,
            "box",
        ),
    ],
)
def test_what_is_no_box_in_the_picture_is_refused(box):
    assert Participant(opened()).send({"box": box}).status_code == 400
    assert not Answer.objects.exists()


def test_saying_nothing_is_not_the_same_as_not_finding_it():
    assert Participant(opened()).send({}).status_code == 400


@pytest.mark.parametrize(
    "ratings",
    [
        None,
        {},
        {"naturalness": 1},
        *(RATINGS | {"correctness": v} for v in (0, 6, 2.5, "3", True, None, [1])),
    ],
)
def test_incomplete_ratings_are_refused(ratings):
    worker = Participant(opened())
    worker.send({"box": None})
    assert worker.send({"ratings": ratings}).status_code == 400
    assert worker.send({"ratings": RATINGS}).status_code == 200


@pytest.mark.parametrize("seconds", [-3, "soon", float("nan"), 10**400])
def test_a_wrong_clock_does_not_lose_the_answer(seconds):
    Participant(opened()).send({"box": None}, seconds=seconds)
    assert list(Answer.objects.values_list("seconds")) == [(None,)]


def test_only_the_step_at_hand_can_be_answered():
    study = opened()
    worker, other = Participant(study), Participant(study)
    ahead = worker.step["preload"].split("/")[-1] + ".locate"
    for step in (worker.step["id"].replace("locate", "rate"), ahead, other.step["id"], "done"):
        reply = post("answer", {"step": step, "answer": {"box": None, "ratings": RATINGS}}, worker.token)
        assert (reply.status_code, reply.json()["error"]) == (409, "step")


def test_entry_needs_the_key_consent_and_then_the_token(client):
    study = opened()
    assert knock(study, key="0" * 32).status_code == client.get("/s/" + "0" * 32).status_code == 404
    assert knock(study, consent=False).status_code == knock(study, consent="yes").status_code == 400
    assert client.post("/api/join/", b"\xff{", "application/json").status_code == 400
    assert not Worker.objects.exists()
    worker = Participant(study)
    worker.token += "x"
    assert worker.send({"box": None}).status_code == client.get("/api/step/").status_code == 401


def test_a_worker_may_do_further_assignments_on_new_pictures():
    worker = Participant(opened(targets=6, batch=2, assignments_per_worker=2)).finish()
    first = worker.step
    worker.step = post("more", {}, worker.token).json()["step"]
    assert post("more", {}, worker.token).json()["step"] == worker.step
    worker.finish()
    assert (first["more"], worker.step["more"]) == (True, False)
    assert first["code"] != worker.step["code"]
    assert Trial.objects.values("picture").distinct().count() == 4
    assert post("more", {}, worker.token).status_code == 409


def test_workers_who_come_back_fill_the_study_in_the_stated_number_and_in_even_shares():
    study = opened(targets=12, systems=["alpha", "beta", "human"], batch=3, assignments_per_worker=3)
    for _ in range(12):
        worker = Participant(study).finish()
        while worker.step["more"]:
            worker.step = post("more", {}, worker.token).json()["step"]
            worker.finish()
    assert not study.slots.filter(trial=None).exists()
    shares = Counter((trial.worker_id, *trial.stimulus.systems) for trial in Trial.objects.all())
    assert set(shares.values()) <= {2, 3, 4}


def test_the_researchers_wording_is_shown_as_text(client):
    study = opened(consent="<b>Agree</b>", instructions="<i>Look</i>", title="<u>Title</u>")
    page = client.get(f"/s/{study.key}").text
    assert all(text in page for text in ("&lt;b&gt;Agree", "&lt;i&gt;Look", "&lt;u&gt;Title"))
