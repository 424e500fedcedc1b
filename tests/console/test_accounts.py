from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from evalsite.audit.models import Action
from evalsite.console.accounts.roles import role_of
from evalsite.console.accounts.signin import signin_link
from evalsite.console.models import SignInAttempt
from tests.crowd import Participant, opened

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def sign_in(name, password, address="10.0.0.1"):
    return (
        Client(REMOTE_ADDR=address)
        .post("/accounts/login/", {"username": name, "password": password})
        .status_code
    )


def test_guessing_is_stopped_for_a_while_and_does_not_lock_the_owner_out_elsewhere():
    User.objects.create_user("kim", password="correct horse")
    assert [sign_in("kim" + " " * n, "guess") for n in range(6)] == [200] * 5 + [429]
    assert (sign_in("kim", "correct horse"), sign_in("kim", "correct horse", "10.0.0.2")) == (429, 302)
    SignInAttempt.objects.update(at=F("at") - timedelta(minutes=15))
    assert sign_in("kim", "correct horse") == 302


def test_one_address_cannot_try_name_after_name_nor_link_after_link():
    assert [sign_in(f"user{n}", "guess") for n in range(31)][-2:] == [200, 429]
    assert [Client().get(f"/accounts/link/1/guess{n}").status_code for n in range(6)][-2:] == [403, 429]


def test_an_invited_analyst_can_set_a_password_and_be_removed(researcher):
    link = researcher.post("/people/", {"username": "sam", "role": "analyst"}).context["link"]
    sam = Client()
    sam.post(urlsplit(link).path)
    sam.post("/accounts/password/", dict.fromkeys(["new_password1", "new_password2"], "correct horse"))
    assert (sam.get("/").status_code, sam.get("/people/").status_code) == (200, 403)
    assert sign_in("sam", "correct horse") == 302
    researcher.post(f"/people/{User.objects.get(username='sam').pk}/remove/")
    assert (sam.get("/").status_code, sign_in("sam", "correct horse")) == (302, 200)


def test_an_account_from_before_roles_only_reads_until_it_is_given_one():
    user = User.objects.create(username="old")
    assert role_of(user) == "analyst"
    call_command("signin", "old")
    assert role_of(user) == "researcher"
    call_command("signin", "old", "--role", "analyst")
    call_command("signin", "old")
    assert role_of(user) == "analyst"


def test_commands_log_money_and_exclusions_with_who_did_them(blocks, researcher, monkeypatch):
    monkeypatch.setenv("LOGNAME", "kim")
    Participant(opened())
    call_command("study", "exclude", "pilot", "w0001", "--reason", "<careless>")
    call_command(
        "recruit",
        "publish",
        "pilot",
        "--service",
        "link",
        "--reward",
        "1",
        "--budget",
        "9",
        "--places",
        "2",
        "--yes",
    )
    assert list(Action.objects.filter(subject="pilot").order_by("id").values_list("actor", "text")) == [
        ("kim (command)", "Excluded w0001: <careless>"),
        ("kim (command)", "Publish on link, 2 places, 2.00 USD and 0.00 in fees"),
    ]
    assert "&lt;careless&gt;" in researcher.get("/log/?of=pilot").text


def test_nobody_is_promoted_or_impersonated_by_asking_for_a_link(researcher, analyst):
    old = User.objects.create(username="old")
    call_command("signin", "old")
    assert role_of(old) == "analyst"
    assert researcher.post("/people/", {"username": "analyst", "role": "researcher"}).context["link"] is None
    assert analyst.get("/people/").status_code == 200


@pytest.mark.parametrize("is_checked_in_time", [True, False])
def test_a_user_that_another_process_has_just_made_gets_the_link(db, monkeypatch, is_checked_in_time):
    monkeypatch.setattr(
        User, "set_unusable_password", lambda _: User.objects.create(username="new", password="!")
    )
    monkeypatch.setattr(User, "clean_fields", lambda *_, **__: None)
    if not is_checked_in_time:
        monkeypatch.setattr(User, "validate_unique", lambda *_, **__: None)
    assert signin_link("new").split("/")[-2] == str(User.objects.get(username="new").pk)
