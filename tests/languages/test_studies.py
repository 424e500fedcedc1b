"""A study or a game in another language, from its design to its export."""

import json
import re
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.translation import gettext

from evalsite.corpus.models import Dataset
from evalsite.crowd import lifecycle
from evalsite.crowd.languages import po
from evalsite.crowd.languages.designs import translated
from evalsite.crowd.languages.formats import listed, money
from evalsite.crowd.languages.wording import Wording, speaking
from evalsite.game.words import banned_in
from evalsite.studies.models import Study
from evalsite.studies.study_file import parse_design
from evalsite.studies.tasks import TASKS
from tests import crowd, players
from tests.console.test_designing import as_sent, preset
from tests.judgments.files import run
from tests.languages.test_catalogues import Words
from tests.languages.test_own_catalogue import AGREE, HEAD
from tests.recruiting.market import STAND_INS, Market

NAMES = r"JavaScript|Enter|Shift|Delete|Backspace|Tab|Cookie|IP|ID|HIT|MTurk|Prolific|ReferIt|US"


def english_in(page):
    texts = Words(re.sub(r"<script.*?</script>", "", page)).found
    return [each for each in texts if re.search("[A-Za-z]{2}", re.sub(NAMES, "", each))]


def test_english_stores_nothing_and_no_browser_changes_a_language(blocks, client, researcher):
    english, german = crowd.opened(), crowd.opened(name="de", language="de")
    assert not {"language", "catalogue", "frozen_catalogue"} & english.design.keys()
    for study, words in ((german, ">Ich willige ein<"), (english, ">I agree<")):
        reply = client.get(f"/s/{study.key}", headers={"Accept-Language": "fr"})
        assert (words in reply.text, reply.cookies) == (True, {})
    assert 'lang="en"' in researcher.get("/", headers={"Accept-Language": "de"}).text
    assert gettext("I agree") == "I agree"


@pytest.mark.parametrize("task", [*TASKS, "game"])
def test_no_english_is_left_in_a_presets_preview(blocks, researcher, tmp_path, task):
    crowd.add_sets(tmp_path, "gamma", ["a {}", "the {}", "one {}", "some {}", "this {}"])
    form = preset(researcher, Dataset.objects.get(), task)
    researcher.post("/new/", as_sent(form, name="pilot", language="ar"))
    page = researcher.get("/studies/pilot/draft/preview/").text
    assert 'lang="ar" dir="rtl"' in page
    assert english_in(page) == []
    for study in Study.objects.all():
        assert english_in(" ".join(each["text"] for each in study.design.get("questions", []))) == []


def test_steps_feedback_and_refusals_are_translated_with_no_query_for_an_answer(blocks):
    study = crowd.opened(language="de", practice=1)
    worker = crowd.Participant(study)
    worker.judge(box=None)
    assert worker.step["message"].startswith("Es ist da")
    worker.send({})
    with CaptureQueriesContext(connection) as queries:
        worker.send({"box": None})
    assert not [each for each in queries if '"design"' in each["sql"]]
    labels = [[choice["label"] for choice in each["choices"]] for each in worker.step["questions"]]
    assert (labels[0][0], labels[-1]) == ("Stimme gar nicht zu", ["Ja", "Nein"])
    lifecycle.pause_subject("pilot")
    assert crowd.knock(study).json()["message"].startswith("Diese Studie ist unterbrochen.")


@pytest.mark.parametrize("service", STAND_INS)
def test_a_paid_arrival_is_translated(blocks, client, monkeypatch, service):
    crowd.opened(language="zh")
    with STAND_INS[service]() as standin:
        posting = Market(service, standin, monkeypatch).publish()
        address = standin.accept("A1WORKER")
        broken = f"/r/{posting.key}?assignmentId=%20&PROLIFIC_PID=1"
        pages = [client.get(each, follow=True) for each in (f"/r/{posting.key}", address, broken)]
    assert [(each.status_code, english_in(each.text)) for each in pages] == [(200, []), (200, []), (400, [])]


def test_the_console_translates_built_in_texts_again_but_never_ones_own(blocks, researcher):
    def saved(address, page, **changes):
        assert researcher.post(address, as_sent(page, **changes)).status_code == 302
        design = Study.objects.get().design
        return design["title"], design["questions"][0]["scale"][0], design["questions"][1]["text"]

    new, edit = preset(researcher, Dataset.objects.get()), "/studies/pilot/draft/edit/"
    made = saved("/new/", new, name="pilot", language="de", q1_text="Help")
    assert made == ("Finden Sie das Beschriebene", "Stimme gar nicht zu", "Help")
    made = saved(edit, researcher.get(edit), language="fr", title="Titel", several_fit="on")
    assert made == ("Titel", "Pas du tout d’accord", "Help")  # noqa: RUF001
    assert "ne devinez pas" in Study.objects.get().design["instructions"]
    own = HEAD + AGREE + 'msgid "Strongly disagree"\nmsgstr "Discordo"'
    upload = SimpleUploadedFile("pt.po", own.encode())
    assert saved(edit, researcher.get(edit), language="pt", catalogue_file=upload)[1] == "Discordo"
    assert "for another language" in researcher.post(edit, as_sent(researcher.get(edit), language="es")).text
    assert saved(edit, researcher.get(edit), language="en", drops_catalogue="on")[1] == "Strongly disagree"
    assert not {"language", "catalogue"} & Study.objects.get().design.keys()
    assert "Ich willige ein" in researcher.get("/catalogues/de.po").text


def test_a_saved_file_can_change_its_language_and_an_english_page_keeps_german_labels():
    german = translated(crowd.design(language="de"))
    assert translated(parse_design(german.model_dump() | {"language": "es"})).title.startswith("Encuentre")
    own = crowd.design(questions=[german.questions[0].model_dump()])
    assert translated(own) == own


def test_the_wording_outlasts_an_upgrade_and_reaches_a_replication(
    blocks, client, monkeypatch, tmp_path, data_only
):
    ours = po.shipped("de")["texts"]
    with monkeypatch.context() as earlier:
        earlier.delitem(ours, "No, thank you")
        study = crowd.opened(language="de")
    monkeypatch.setitem(ours, "I agree", "Neu")
    crowd.fill(study)
    run("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    exported = json.loads((tmp_path / "out/study.json").read_bytes())["design"]
    assert exported["frozen_catalogue"]["texts"]["I agree"] == "Ich willige ein"
    run("replicate", tmp_path / "out", "--name", "again")
    for each in Study.objects.all():
        page = client.get(f"/s/{each.key}").text
        assert (">Ich willige ein<" in page, ">Nein, danke<" in page) == (True, True)
    assert "German; their built-in wording came from Refstudy's model-translated" in run("write_up", "pilot")


def test_a_game_names_and_refuses_in_its_language(blocks, monkeypatch):
    room = players.Room(game := players.opened(language="zh", banned=["左边", "右"]), monkeypatch)
    reply = crowd.post("game/join", {"key": game.key, "consent": True})
    speaker = players.Gamer(room, reply.json()["token"]).connect().alone()
    while speaker.role != "speaker":
        speaker.find().alone()
    assert re.fullmatch(r"\w+的\w+", speaker.state["you"]["nickname"])
    assert speaker.say("左边不是右边的").refusal["message"] == "请不要使用：左边和右。"  # noqa: RUF001
    assert speaker.say("红色的").refusal is None


@pytest.mark.parametrize(
    ("text", "banned", "is_found"),
    [
        ("最左边的cup", "左边", True),
        ("左 边", "左边", True),
        ("左手旁边", "左边", False),
        ("红色left杯子", "left", True),
        ("الكوب على اليسار", "يسار", True),
        ("وباليَسـار", "اليسار", True),
        ("لليسار", "يسار", True),
        ("متوسط", "وسط", False),
        ("GROSSE Tasse", "große", True),
        ("à l'arrière", "arriere", True),
    ],
)
def test_banned_words_in_other_languages(text, banned, is_found):
    assert banned_in(text, [banned]) == [banned] * is_found


def test_money_and_lists_are_written_as_the_language_does():
    with speaking(lambda: Wording({"language": "de"})):
        assert (money(Decimal("1.5"), "EUR"), listed(["a", "b", "c"])) == ("1,50\xa0€", "a, b und c")
