import asyncio
import gzip
import logging
import os
import runpy
import sqlite3
import threading
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import httpx
import pytest
from django.contrib.staticfiles import finders
from django.core.checks import run_checks
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from evalsite.errors import InputError
from evalsite.server.logs import Discreet
from evalsite.server.middleware import bodies, guarded, health
from tests.installation import sign_in
from tests.redis_server import redis_server

WORKER_ID = "A2SECRETWORKER"


def settings_with(**variables):
    with mock.patch.dict(os.environ, variables):
        return runpy.run_path(find_spec("evalsite.settings").origin)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DATABASE_URL", "localhost/refstudy"),
        ("REFSTUDY_URL", "study.example.org"),
        ("REFSTUDY_URL", "https://example.org/refstudy"),
        ("REFSTUDY_FILES", "gs://bucket"),
        ("REFSTUDY_FILES", "s3://"),
        ("REFSTUDY_FILES", "/not/mounted"),
        ("REFSTUDY_JOIN_LIMIT", "-1"),
        ("REFSTUDY_LOG", "debug"),
        ("REFSTUDY_PROXIES", "10.0.0.1, caddy"),
        ("REFSTUDY_SECRET_KEY", "short"),
    ],
)
def test_a_wrong_setting_is_named(variable, value):
    with pytest.raises(InputError, match=variable):
        settings_with(**{variable: value})


@pytest.mark.parametrize(
    ("url", "shown", "silenced"),
    [("https://a.example.org", 0, 0), ("", 0, 4), ("http://a.example.org", 4, 0)],
)
def test_the_deployment_check_complains_only_of_a_public_site_without_https(settings, url, shown, silenced):
    settings.SILENCED_SYSTEM_CHECKS = []
    for name, value in settings_with(REFSTUDY_URL=url).items():
        if name.startswith(("SECURE_", "SESSION_", "CSRF_", "SILENCED_")):
            setattr(settings, name, value)
    found = [each.is_silenced() for each in run_checks(tags=["security"], include_deployment_checks=True)]
    assert (found.count(False), found.count(True)) == (shown, silenced)


def test_pictures_can_be_kept_in_a_folder_outside_the_home(tmp_path):
    assert settings_with(REFSTUDY_FILES=str(tmp_path))["MEDIA_ROOT"] == tmp_path


def test_several_processes_are_refused_without_redis(settings):
    settings.REDIS_URL = ""
    with pytest.raises(InputError, match="REDIS_URL"):
        call_command("serve", "--port", 0, "--processes", 2)


def test_several_processes_serve_the_console(installation, tmp_path):
    with redis_server(tmp_path) as installation.env["REDIS_URL"]:
        installation.serve("--processes", 2, "--site-only")
        link = installation.server.stdout.readline().split()[-1]
        with httpx.Client(trust_env=False, timeout=60) as browser:
            assert sign_in(browser, link).url == f"{installation.url}/"
            assert browser.get(f"{installation.url}/").status_code == 200


def test_an_empty_home_is_named_in_case_it_is_the_wrong_one(installation):
    assert str(installation.home) in installation.run("study", "status", "pilot", ok=False).stderr


def test_a_form_can_be_sent_to_the_running_site_and_its_port_is_not_taken_twice(installation):
    installation.serve()
    with httpx.Client(base_url=installation.url, trust_env=False, timeout=60) as browser:
        link = installation.server.stdout.readline().split()[-1]
        assert sign_in(browser, link).status_code == 200
        browser.post("/accounts/logout/", data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert browser.get("/").status_code == 302
        assert browser.get("/health").json()["checks"] == dict.fromkeys(("database", "files", "disk"), "ok")
    assert "another --port" in installation.run("serve", "--port", installation.port, ok=False).stderr


async def echo(scope, receive, send):
    if scope["path"] == "/api/broken":
        raise RuntimeError
    body = (await receive())["body"][: int(dict(scope["headers"])[b"content-length"])]
    await send({"type": "http.response.start", "status": 200, "headers": []})
    await send({"type": "http.response.body", "body": body})


def ask(site, path, chunks=(), times=1):
    async def content():
        for chunk in chunks:
            yield chunk

    async def asking():
        transport = httpx.ASGITransport(site, raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return [await client.post(path, content=content()) for _ in range(times)][-1]

    return asyncio.run(asking())


@given(st.lists(st.binary(max_size=8), max_size=6))
def test_a_body_arrives_whole_or_not_at_all_however_it_is_cut(chunks):
    with mock.patch.object(bodies, "API_BYTES", 10):
        reply = ask(guarded(echo), "/api/answer/", chunks)
    if len(whole := b"".join(chunks)) <= 10:
        assert reply.content == whole
    else:
        assert (reply.status_code, reply.json()["error"]) == (413, "too-large")


def test_an_error_outside_django_is_answered_with_a_policy():
    reply = ask(guarded(echo), "/api/broken")
    assert (reply.status_code, reply.json()["error"]) == (500, "server")
    assert reply.headers["Content-Security-Policy"].endswith("frame-ancestors 'none'")


def test_health_tells_a_full_disk_from_a_hanging_database_which_it_asks_only_once(monkeypatch):
    released = threading.Event()
    hanging = mock.Mock(side_effect=released.wait)
    monkeypatch.setattr(health, "_database", hanging)
    monkeypatch.setattr(health, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=2**20))
    try:
        reply = ask(guarded(echo), "/health/", times=3)
    finally:
        released.set()
    checks = reply.json()["checks"]
    assert (reply.status_code, checks["database"], checks["disk"]) == (503, "slow", "failing")
    assert hanging.call_count == 1


def logged(message, *values, error=None):
    info = error and (type(error), error, error.__traceback__)
    return Discreet().format(logging.LogRecord("library", logging.ERROR, "x.py", 1, message, values, info))


def test_a_log_gives_an_errors_place_and_kind_but_no_value():
    def fail():
        try:
            sqlite3.connect(":memory:").execute(f"select {WORKER_ID}")
        except sqlite3.Error as error:
            group = ExceptionGroup(WORKER_ID, [KeyError(WORKER_ID), OSError(28, "Disk full", WORKER_ID)])
            group.add_note(WORKER_ID)
            raise group from error

    with pytest.raises(ExceptionGroup) as caught:
        fail()
    text = logged("Try %d of %s gave %s", 3, WORKER_ID, ValueError(WORKER_ID), error=caught.value)
    assert WORKER_ID not in text
    expected = ["Try 3 of ... gave ValueError", "in fail", "SQLITE_ERROR", "KeyError", "OSError: Disk full"]
    assert [each for each in expected if each not in text] == []


@pytest.mark.parametrize(
    "message",
    [
        f"GET /r/abc/?workerId={WORKER_ID}",
        f"/accounts/link/1/{WORKER_ID}",
        f"Bearer {'0a' * 32}:{WORKER_ID}",
        f"Task exception was never retrieved\nfuture: <Task exception=KeyError('{WORKER_ID}')>",
        KeyError(WORKER_ID),
    ],
)
def test_a_message_that_was_put_together_elsewhere_is_cut(message):
    assert WORKER_ID not in logged(message)


def test_a_script_is_sent_compressed_and_not_again_to_a_browser_that_has_it(client, db):
    path, headers = "crowd/js/api.js", {"Accept-Encoding": "gzip"}
    reply = client.get(f"/static/{path}", headers=headers)
    assert gzip.decompress(reply.getvalue()) == Path(finders.find(path)).read_bytes()
    again = client.get(f"/static/{path}", headers=headers | {"If-None-Match": reply["ETag"]})
    assert again.status_code == 304
