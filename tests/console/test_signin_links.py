"""Sign-in links, invitations, and names that differ only in case."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client

from evalsite.audit.models import Action
from evalsite.console.accounts.roles import role_of
from evalsite.console.accounts.signin import signin_link
from evalsite.errors import InputError

PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "correct horse")


@pytest.fixture(autouse=True)
def _quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def invite(researcher, name, role="analyst"):
    link = researcher.post("/people/", {"username": name, "role": role}).context["link"]
    return link and urlsplit(link).path


def press(researcher, name, button):
    return researcher.post(f"/people/{User.objects.get(username=name).pk}/{button}/")


def signed_in_by(link):
    client = Client()
    assert client.post(link).status_code == 302
    return client


def is_in(client):
    return client.get("/").status_code == 200


def password_login(name, password):
    return Client().post("/accounts/login/", {"username": name, "password": password})


def logged():
    return list(Action.objects.order_by("id").values_list("actor", "text"))


def test_a_preview_of_a_link_neither_signs_in_nor_spends_it(researcher):
    link, preview, owner = invite(researcher, "ana"), Client(), Client(enforce_csrf_checks=True)
    for _ in range(6):
        assert (preview.head(link).status_code, preview.get(link).status_code) == (200, 200)
    assert not is_in(preview)
    assert "Continue as ana" in owner.get(link).text
    assert owner.post(link).status_code == 403
    owner.post(link, {"csrfmiddlewaretoken": owner.cookies["csrftoken"].value})
    assert is_in(owner)
    assert (preview.get(link).status_code, preview.post(link).status_code) == (403, 403)
    assert logged()[-1] == ("ana", "Signed in with a link.")


def test_an_invitee_is_asked_for_a_password_until_they_have_one(researcher):
    ana = Client()
    assert "<h1>Set a password</h1>" in ana.post(invite(researcher, "ana"), follow=True).text
    ana.post("/accounts/password/", PASSWORD)
    assert Client().post(signin_link("ana")).url == "/"


def test_inviting_again_gives_a_new_link_and_shuts_out_whoever_took_the_first(researcher):
    stranger = signed_in_by(invite(researcher, "ana"))
    lost, link = invite(researcher, "ana"), invite(researcher, "ana")
    assert logged()[-1] == ("researcher", "Made a sign-in link for ana.")
    assert (is_in(stranger), Client().post(lost).status_code) == (False, 403)
    assert is_in(signed_in_by(link))


def test_a_change_of_role_leaves_a_colleague_signed_in(researcher):
    ana = signed_in_by(invite(researcher, "ana"))
    assert invite(researcher, "ana", "researcher") is None
    assert ana.get("/people/").status_code == 200


def test_a_new_link_replaces_a_forgotten_password(researcher):
    ana = signed_in_by(invite(researcher, "ana"))
    ana.post("/accounts/password/", PASSWORD)
    assert invite(researcher, "ana") is None
    link = press(researcher, "ana", "link").context["link"]
    assert logged()[-2:] == [
        ("researcher", "Cleared the password of ana."),
        ("researcher", "Made a sign-in link for ana."),
    ]
    assert (is_in(ana), password_login("ana", "correct horse").status_code) == (False, 200)
    signed_in_by(link).post("/accounts/password/", PASSWORD)
    assert password_login("ana", "correct horse").status_code == 302


def test_new_links_are_for_researchers_to_give_to_colleagues_with_access(researcher, analyst):
    assert press(analyst, "researcher", "link").status_code == 403
    assert press(researcher, "researcher", "link").status_code == 404
    press(researcher, "analyst", "remove")
    assert press(researcher, "analyst", "link").url == "/people/"


@pytest.mark.parametrize("restore", [invite, lambda _, name: signin_link(name, "analyst")])
def test_restoring_access_is_logged_and_gives_a_link(researcher, analyst, restore):
    press(researcher, "analyst", "remove")
    link = restore(researcher, "analyst")
    assert [text for _, text in logged()[-3:]] == [
        "Removed the access of analyst.",
        "Restored the access of analyst.",
        "Made a sign-in link for analyst.",
    ]
    assert is_in(signed_in_by(link))


@pytest.mark.parametrize(("name", "other"), [("ana", "ANA"), ("Éloïse", "éLOÏSE"), ("fifi", "\ufb01FI")])
def test_a_name_in_another_case_is_the_same_account(researcher, name, other):
    invite(researcher, name)
    signin_link(other)
    signed_in_by(invite(researcher, other)).post("/accounts/password/", PASSWORD)
    assert sorted(User.objects.values_list("username", flat=True)) == sorted([name, "researcher"])
    assert password_login(other, "correct horse").status_code == 302


def test_another_case_gives_no_further_guesses_and_no_change_of_ones_own_role(researcher):
    spellings = ["kim", "Kim", "kIm", "kiM", "KIm", "KIM"]
    assert [password_login(name, "guess").status_code for name in spellings] == [200] * 5 + [429]
    assert "your own role" in researcher.post("/people/", {"username": "RESEARCHER", "role": "analyst"}).text
    assert role_of(User.objects.get()) == "researcher"


def test_stored_accounts_that_differ_only_in_case_each_keep_working(researcher):
    for user in [User.objects.create_user(name, password=f"horse of {name}") for name in ("ana", "ANA")]:
        name = user.username
        assert password_login(name, f"horse of {name}").wsgi_request.user == user
        assert Client().post(signin_link(name)).wsgi_request.user == user
    invite(researcher, "ANA", "researcher")
    assert [role_of(User.objects.get(username=name)) for name in ("ana", "ANA")] == ["analyst", "researcher"]
    assert password_login("Ana", "horse of ana").status_code == 200
    with pytest.raises(InputError, match="ANA and ana"):
        signin_link("Ana")


def test_commands_that_run_at_once_make_one_account(installation):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: installation.run("signin", name), ["ana", "ANA"]))
    assert installation.query("select lower(username) from auth_user") == [("ana",)]
