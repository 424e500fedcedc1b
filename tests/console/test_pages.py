from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from evalsite.console.templatetags.console import import_outcome
from evalsite.storage.caches import ANSWERS, REPORTS
from evalsite.studies.withdrawal import withdraw
from tests.crowd import add_system, fill, opened

pytestmark = pytest.mark.usefixtures("blocks")

REPORT = "/studies/pilot/report/"


@pytest.mark.parametrize("path", ["/", REPORT, REPORT + "?format=json", REPORT + "results.csv"])
def test_a_stranger_is_sent_to_sign_in(client, path):
    opened()
    assert client.get(path).headers["Location"].startswith("/accounts/login/")


def test_a_signin_link_works_once_and_sets_no_password(client):
    path = urlsplit(call_command("signin")).path
    assert Client().get(path[:-1]).status_code == 403
    assert client.post(path, follow=True).redirect_chain == [("/", 302)]
    assert Client().get(path).status_code == 403
    assert not User.objects.get().has_usable_password()


def test_a_password_signs_in_too(client):
    User.objects.create_user("analyst", password="correct horse")
    reply = client.post("/accounts/login/", {"username": "analyst", "password": "correct horse"}, follow=True)
    assert "No studies yet" in reply.text


def test_the_page_shows_the_results_with_names_as_text(researcher, tmp_path):
    add_system(tmp_path, "<b>bold</b>", [(ref, "it") for ref in range(24)])
    fill(opened(systems=["alpha", "<b>bold</b>"]))
    page = researcher.get(REPORT).text
    assert "[51.0, 100.0]" in page  # Wilson, 4 of 4
    assert "&lt;b&gt;bold" in page
    assert "<b>" not in page + researcher.get("/").text
    assert "SENSITIVITY" not in page


def test_tables_and_figures_download_under_the_pages_rule(researcher):
    fill(opened())
    table = researcher.get(REPORT + "results.tex?quorum=3")
    assert table.headers["Content-Disposition"] == 'attachment; filename="pilot-results-sensitivity.tex"'
    assert "SENSITIVITY CHECK" in table.text
    assert researcher.get(REPORT + "task_success.pdf").content.startswith(b"%PDF")
    assert researcher.get(REPORT + "results.pdf").status_code == 404


def test_the_page_can_apply_another_rule_and_refuses_an_impossible_one(researcher):
    fill(opened())
    assert "SENSITIVITY CHECK" in researcher.get(REPORT + "?hit=best-match&iou=0.5&quorum=2").text
    assert researcher.get(REPORT + "?quorum=3&format=json").json()["sensitivity_check"] == {"quorum": 3}
    assert researcher.get(REPORT + "?quorum=4").status_code == 400


def test_erased_answers_leave_the_kept_reports_and_the_write_up_says_so(
    researcher, django_capture_on_commit_callbacks
):
    fill(study := opened())
    researcher.get(REPORT)
    assert all(list(cache.folder.iterdir()) for cache in (REPORTS, ANSWERS))
    with django_capture_on_commit_callbacks(execute=True):
        withdraw(study.workers.first(), erase=True)
    assert not any(cache.folder.exists() for cache in (REPORTS, ANSWERS))
    assert "No answers are held of 1 worker" in researcher.get("/studies/pilot/write-up.md").text


@pytest.mark.parametrize("page", ["studies/%00/report/", "games/%00/report/", "datasets/%00/analysis/"])
def test_a_name_with_a_nul_is_not_found_without_asking_the_database(researcher, page):
    with CaptureQueriesContext(connection) as made:
        assert researcher.get(f"/{page}").status_code == 404
    assert all("auth_" in query["sql"] or "django_session" in query["sql"] for query in made)


def test_an_imports_stored_outcome_is_parted_into_words_table_and_warnings():
    table = "split      targets\n-------  ---------\nmy val       1,200\ntestA            7"
    assert import_outcome(f"Imported x.\nSplits are from y.\n{table}\n\nWarning: One.\n\nWarning: Two.") == {
        "words": "Imported x.\nSplits are from y.",
        "tables": [
            {"head": ["split", "targets"], "rows": [["my val", "1,200"], ["testA", "7"]], "after": ""}
        ],
        "warnings": ["One.", "Two."],
    }
    assert import_outcome("Stored 3.") == {"words": "Stored 3.", "tables": [], "warnings": []}
