"""Each type of question through the site: the design, the worker's answers, the console and an erasure."""

import html
import json
import re

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from analysis.erasure import PLACEHOLDER
from evalsite.corpus.models import Dataset
from evalsite.crowd.errors import Refusal
from evalsite.errors import InputError
from evalsite.studies.models import Answer, Study
from evalsite.studies.simulation.crowd import fill_directly
from tests import crowd
from tests.console.test_designing import as_sent, preset

KIND = {"name": "kind", "text": "Which?", "type": "choice", "options": ["Colour", "<b>Place</b>"]}
FAULTS = {"name": "faults", "text": "Any?", "type": "choices", "options": ["Wrong", "Vague", "Long"]}
REMARK = {"name": "remark", "text": "Well?", "type": "text", "max_length": 30}
NEEDLESS = {"name": "needless", "text": "Needless?", "type": "words", "better": "low"}
ALL = [KIND, FAULTS, REMARK, NEEDLESS]
GIVEN = {"kind": 2, "faults": [3, 1], "remark": "<i>I am Jo Quist</i>", "needless": [0]}
SETS = {"task": "rate-set", "systems": ["sets"], "set_size": 2}


def question(keys):
    return crowd.design(questions=[keys]).questions[0]


def is_cached(text):
    return any(text in path.read_bytes() for path in (settings.HOME / "cache").rglob("*") if path.is_file())


def links_on(page, holding):
    return [
        html.unescape(each) for each in re.findall('href="([^"]*stimuli/[^"]*)"', page) if holding in each
    ]


@pytest.mark.parametrize(
    ("keys", "refused"),
    [
        (KIND, [0, 3, True, 1.0, "Colour", [1], None]),
        (FAULTS, [None, 1, [0], [4], [1, 1], [True], [[1]], ["Wrong"]]),
        (REMARK | {"required": True}, [None, 1, ["a"], "", " \n\0", "x" * 31]),
        (NEEDLESS, [None, 0, [-1], [3], [0, 0], [True], [[0]], ["red"], {"marked": [], "words": 9}]),
    ],
)
def test_an_answer_that_the_page_cannot_give_is_refused(keys, refused):
    for value in refused:
        with pytest.raises(Refusal, match=f"The answer to {keys['name']} must|may have 30"):
            question(keys).accept(value, ["the red one"])


def test_free_text_loses_only_what_cannot_be_stored():
    assert question(REMARK).accept(" a\0\r\n\tب\u200c\ud800😀 ") == "a\n\tب\u200c😀"
    assert question(REMARK).accept("😀" * 30) == "😀" * 30


def test_a_worker_can_go_on_from_a_text_that_is_empty_or_was_erased_meanwhile():
    words = question(NEEDLESS)
    assert words.for_worker([PLACEHOLDER])["words"] == words.for_worker([""])["words"] == []
    assert words.accept([4], [PLACEHOLDER]) == words.accept([], [""]) == {"marked": [], "words": 0}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"questions": [{"name": "a", "text": "A?", "type": "choice"}]}, "options: give 2 to 30 options"),
        ({"questions": [KIND | {"options": ["A", "A"]}]}, "'A' is listed 2 times"),
        ({"questions": [KIND | {"better": "low"}]}, "better: there is no such key"),
        ({"questions": [FAULTS | {"none": "wrong"}]}, "leave it out of the options"),
        (SETS | {"questions": [NEEDLESS]}, "about one description, and this task shows 2 at once"),
        (SETS | {"questions": [KIND | {"name": "diversity"}]}, "already has a measure named 'diversity'"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused_with_the_cause(keys, said):
    with pytest.raises(InputError, match=re.escape(said)):
        crowd.design(**keys)


def test_a_scale_with_no_better_end_makes_no_straight_line():
    ends = {"a": "high", "b": "neither", "c": "low"}
    scales = [{"name": name, "text": "So?", "better": better} for name, better in ends.items()]
    answers = {"rate": {"ratings": {"a": 5, "b": 5, "c": 5}}}
    two, three = crowd.design(questions=scales[:2]), crowd.design(questions=scales)
    assert (two.is_straight(answers), two.straight_lines_are_careless) == (None, False)
    assert (three.is_straight(answers), three.straight_lines_are_careless) == (True, True)


@pytest.mark.usefixtures("blocks")
def test_answers_are_shown_with_their_stimuli_until_their_writer_has_them_erased(researcher):
    study = crowd.opened(systems=["alpha"], judgments=1, questions=ALL)
    page = Client().get(reverse("worker-page", args=[study.key])).text
    assert set(re.findall(r"questions/(\w+)/main", page)) == {"choice", "choices", "text", "words"}
    worker = crowd.Participant(study).finish(lambda each: each.judge(ratings=GIVEN))
    assert Answer.objects.filter(kind="rate")[0].data["ratings"] == GIVEN | {
        "faults": [1, 3],
        "needless": {"marked": [0], "words": 3},
    }
    results = researcher.get("/studies/pilot/report/").text
    assert "Quist" not in results
    for holding in ("question=kind", "question=faults", "question=remark", "measure=needless"):
        cards = researcher.get(link := links_on(results, holding)[0]).text
        assert cards.count("&lt;i&gt;I am Jo Quist") == cards.count("<mark>that<") == 4
        assert cards.count("Wrong | Long") == cards.count("&lt;b&gt;Place") == 4
    assert researcher.get(f"{link}&question=absent").status_code == 404

    assert is_cached(b"Quist")
    assert crowd.post("withdraw", {"erase": True}, worker.token).status_code == 200
    assert researcher.get(link).status_code == 410
    assert not is_cached(b"Quist")


@pytest.mark.usefixtures("blocks", "data_only")
def test_a_rehearsal_with_a_rated_share_and_a_further_wave_is_reported_and_imported(researcher, tmp_path):
    crowd.opened(questions=ALL, rated_share=0.5, judgments=2)
    fill_directly("pilot", spammers=0.3)
    call_command("study", "extend", "pilot", "--targets", "4")
    fill_directly("pilot", seed="again")
    report = json.loads(call_command("report", "pilot", "--format", "json"))
    ratings = report["splits"]["testA"]["systems"]["alpha"]["ratings"]
    assert {name: each["n"] for name, each in ratings.items()} == dict.fromkeys(GIVEN, 8 // 2 * 2)
    link = links_on(researcher.get("/studies/pilot/report/").text, "question=faults")[0]
    assert researcher.get(link).text.count('class="card stimulus"') == 4
    assert "The share of judgments that chose each option" in call_command("write_up", "pilot")
    call_command("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    call_command("import_judgments", "again", tmp_path / "out" / "judgments.csv")
    assert "needless" in call_command("report", "again", "--all").lower()


@pytest.mark.usefixtures("blocks")
def test_sets_get_questions_on_a_share_of_targets_and_diversity_on_all(researcher, tmp_path):
    crowd.add_sets(tmp_path, "sets", ["so {}", "a {} one"])
    assert "questions" not in crowd.design(**SETS).model_dump()
    crowd.opened(**SETS, questions=[KIND, {"name": "clear", "text": "Clear?"}], rated_share=0.5)
    fill_directly("pilot", spammers=0.3)
    report = json.loads(call_command("report", "pilot", "--format", "json"))
    ratings = report["splits"]["testA"]["systems"]["sets"]["ratings"]
    assert {name: each["n"] for name, each in ratings.items()} == {"diversity": 12, "kind": 6, "clear": 6}
    link = links_on(researcher.get("/studies/pilot/report/").text, "measure=diversity")[0]
    cards = researcher.get(link).text
    assert (cards.count('row">Diversity<'), cards.count("<h4>Kind<")) == (4, 2)


@pytest.mark.usefixtures("blocks")
def test_the_form_adds_a_question_of_every_type_and_keeps_it_in_a_copy(researcher):
    page = preset(researcher, Dataset.objects.get())
    rows = {name: row for row, name in page.context["form"].types.items() if row.startswith("q")}
    typed = {
        f"{rows[each['type']]}_{key}": "\r\n".join(value) if isinstance(value, list) else value
        for each in ALL
        for key, value in each.items()
    }
    faulty = researcher.post("/new/", as_sent(page, **typed | {f"{rows['choice']}_options": "Only"}))
    assert list(faulty.context["form"].errors) == [f"{rows['choice']}_options"]
    researcher.post("/new/", as_sent(page, name="mine", **typed))
    researcher.post("/new/", as_sent(researcher.get("/new/", {"copy": "mine"})))
    expected = crowd.design(questions=ALL).model_dump()["questions"]
    assert [each.design["questions"][4:] for each in Study.objects.all()] == [expected] * 2
