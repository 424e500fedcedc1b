"""The chat client against a server on loopback, and what a model is shown."""

import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from io import BytesIO
from time import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from analysis.mark_words import mark_words_in
from generators.errors import GeneratorError
from generators.examples import Example, Thing
from generators.observer import Observer
from generators.vlm import connection
from generators.vlm.chat import Chat, Question
from generators.vlm.marking import marked
from generators.vlm.prompts import read_prompt
from generators.vlm.replies import Reply
from tests.chat_server import chat_server, completion, failure

KEY = "sk-dummy-0123456789"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.001)
    with chat_server() as server:
        server.answer = lambda asked: completion(asked["messages"][0]["content"][1]["text"])
        yield server


def ask(server, folder, count, concurrency=1, observer=None):
    questions = [
        Question(f"q{n}", 0, lambda: Image.new("RGB", (8, 8)), {"max_tokens": 9}) for n in range(count)
    ]
    replies = Chat(server.url, "seer", folder, concurrency).ask(questions, observer or Observer())
    return [each.text for each in replies]


def test_requests_overlap_and_replies_keep_their_order(server, tmp_path):
    together, echo = threading.Barrier(3, timeout=20), server.answer
    server.answer = lambda asked: (together.wait(), echo(asked))[1]
    assert ask(server, tmp_path, 3, concurrency=3) == ["q0", "q1", "q2"]
    assert server.keys == [f"Bearer {KEY}"] * 3


def test_two_jobs_at_once_pay_once(server, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: ask(server, tmp_path, 12, concurrency=3), range(2))
    assert first == second == [f"q{n}" for n in range(12)]
    assert len(server.asked) == 12


def test_throttling_is_waited_out_for_as_long_as_the_server_asks(server, tmp_path):
    server.script = [failure(429, Retry_After=0.3), failure(503)]
    started = time()
    assert ask(server, tmp_path, 1) == ["q0"]
    assert time() >= started + 0.3


@pytest.mark.parametrize(
    ("answer", "said", "calls"),
    [
        (failure(401, f"Wrong key {KEY[:12]}***"), "did not accept the key", 1),
        (failure(404, f"none for {KEY}"), "has no model 'seer'", 1),
        (failure(500, f"Bearer {KEY}"), "still failing", 7),
        (failure(429, code="insufficient_quota"), "HTTP 429", 1),
        (failure(429, Retry_After=formatdate(time() + 10**6, usegmt=True)), "throttling", 1),
        (failure(307, Location="/elsewhere"), "HTTP 307", 1),
        ((200, {"echo": KEY}, {}), "did not answer as a chat server", 1),
    ],
)
def test_a_lasting_failure_stops_early_hides_the_key_and_keeps_replies(server, tmp_path, answer, said, calls):
    server.script = [None, *[answer] * calls]
    with pytest.raises(GeneratorError, match=said) as caught:
        ask(server, tmp_path, 4)
    assert KEY[:12] not in "".join(traceback.format_exception(caught.value))
    assert len(server.asked) == 1 + calls
    assert ask(server, tmp_path, 4) == ["q0", "q1", "q2", "q3"]
    assert len(server.asked) == 4 + calls


def test_cancelling_ends_a_wait_and_keeps_the_call_under_way(server, tmp_path):
    cancelled, echo = threading.Event(), server.answer

    class Canceller(Observer):
        def progress(self, stage, done, total):
            if stage.startswith("Waiting"):
                cancelled.set()
                raise KeyboardInterrupt

    server.script = [None, failure(429, Retry_After=500)]
    server.answer = lambda asked: (cancelled.wait(20), echo(asked))[1]
    with pytest.raises(KeyboardInterrupt):
        ask(server, tmp_path, 2, concurrency=2, observer=Canceller())
    assert ask(server, tmp_path, 2) == ["q0", "q1"]
    assert len(server.asked) == 3


def test_a_server_needs_no_key_and_may_want_the_newer_name_of_the_limit(server, tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.script = [failure(400, "Use 'max_completion_tokens' instead.")]
    assert ask(server, tmp_path, 1) == ["q0"]
    assert server.keys == [None, None]
    assert (server.asked[0]["max_tokens"], server.asked[1]["max_completion_tokens"]) == (9, 9)


@pytest.mark.parametrize(
    ("reply", "text", "fault"),
    [
        (Reply('<think>Hm.</think>\n"the left\ncar"'), "the left car", None),
        (Reply("sorry looking dog"), "sorry looking dog", None),
        (Reply("I can't identify people."), "I can't identify people.", "refused"),
        (Reply("", "content_filter"), "", "refused"),
        (Reply("<think>Let me", "length"), "", "cut_off"),
        (Reply(" .\0"), ".", "empty"),
    ],
)
def test_replies_are_tidied_and_judged(reply, text, fault):
    assert (reply.text, reply.fault) == (text, fault)


def test_mentions_of_the_mark():
    assert mark_words_in("Man in the Red Box", "the highlighted cup") == ["red box", "highlighted"]
    assert mark_words_in("red boxer shorts", "girl in the crop top", "a tired box", "man in red") == []


@settings(max_examples=12)
@given(st.sampled_from([1, 2, 12]), st.integers(5, 60), st.integers(5, 30), st.integers(1, 8))
def test_the_mark_surrounds_the_target_whatever_the_files_size_and_rotation_tag(scale, x, y, turn):
    picture, exif = Image.new("RGB", (100, 60), "white"), Image.Exif()
    picture.paste("blue", (x, y, x + 30, y + 20))
    exif[0x0112] = turn
    file = BytesIO()
    picture.resize((100 * scale, 60 * scale), 0).save(file, "PNG", exif=exif, compress_level=0)
    example = Example("1", "p", 100, 60, Thing("block", (x, y, 30, 20)), [])
    boxed, cropped = (marked(example, mark, lambda _: BytesIO(file.getvalue())) for mark in ("box", "crop"))
    rows, columns = np.nonzero((np.asarray(boxed) == (255, 0, 0)).all(axis=2))
    found = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) * 100 / boxed.width
    assert found == pytest.approx([x - 1, y - 1, x + 31, y + 21], abs=1.01)
    assert max(boxed.size) <= 1024
    assert not boxed.info
    assert (np.asarray(cropped) == (0, 0, 255)).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_prompt_files_in_common_encodings(tmp_path, encoding):
    (tmp_path / "p").write_text("Décris-le.\n", encoding)
    assert read_prompt(str(tmp_path / "p")) == "Décris-le."
