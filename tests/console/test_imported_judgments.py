import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.judgments.models import Import
from tests.console.test_data_uploads import folder, press, run_last  # noqa: F401
from tests.judgments.files import TABLE


def upload(client, table, **more):
    given = {
        "name": "old one",
        "item": "item",
        "system": "system",
        "ratings": "fluency, errors",
        "whole": True,
    }
    file = SimpleUploadedFile("ratings.csv", table.encode())
    address = client.post("/judgments/upload/", given | {"file": file} | more).url
    run_last()
    return client.get(address)


def imported(client, table, **more):
    press(client, upload(client, table, **more).context["job"], "store")
    return run_last()


def test_an_upload_leads_to_results_that_the_first_page_links_and_follow_a_replacement(researcher, analyst):
    job = imported(researcher, TABLE.replace(",a,", ",<i>,"))
    assert "9 judgments of 4 items and 2 systems, by 2 workers" in job.outcome
    page = researcher.get(job.arguments["next"]).text
    assert all(text in page for text in ("IMPORTED", "In plain words", "&lt;i&gt;"))
    assert not any(text in page for text in ("<i>", "See the stimuli"))
    assert "/judgments/old%20one/report/" in analyst.get("/").text

    imported(researcher, TABLE, replace=True, better="errors=low")
    assert "Errors (lower is better)" in analyst.get("/judgments/old one/report/ratings.md").text


def test_a_broken_upload_names_the_users_own_file_and_stores_nothing(researcher):
    assert "<li>ratings.csv, row 13: fluency should be" in upload(researcher, TABLE + "5,a,w,good,1").text
    assert not Import.objects.exists()


@pytest.mark.parametrize(
    ("given", "field", "words", "is_folded"),
    [
        ({"better": "up"}, "better", "“Better ratings” is high, low or neither, not 'up'.", True),
        ({"scales": "", "ratings": "errors"}, "scales", "Give its scale, as in “Scale” 1-5.", False),
    ],
)
def test_an_error_is_beside_the_field_that_it_names(researcher, given, field, words, is_folded):
    reply = upload(
        researcher,
        "item,system,worker,fluency,errors\n1,a,w,1,2\n1,b,w,5,2\n",
        **({"ratings": "fluency"} | given),
    )
    assert list(reply.context["form"].errors) == [field]
    assert reply.context["form"].errors[field][0].endswith(words)
    assert ('<details class="folded" open>' in reply.text) == is_folded


def test_a_taken_name_opens_the_fold_that_holds_the_tick_to_replace(researcher):
    imported(researcher, TABLE)
    reply = upload(researcher, TABLE, ratings="fluency")
    assert list(reply.context["form"].errors) == ["replace"]
    assert '<details class="folded" open>' in reply.text
