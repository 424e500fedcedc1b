from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.judgments.models import Import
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
    return client.post("/judgments/upload/", given | {"file": file} | more, follow=True)


def test_an_upload_leads_to_results_that_the_first_page_links_and_follow_a_replacement(researcher, analyst):
    page = upload(researcher, TABLE.replace(",a,", ",<i>,")).text
    assert "9 judgments of 4 items and 2 systems, by 2 workers" in page
    assert all(text in page for text in ("IMPORTED", "In plain words", "&lt;i&gt;"))
    assert not any(text in page for text in ("<i>", "See the stimuli"))
    assert "/judgments/old%20one/report/" in analyst.get("/").text

    upload(researcher, TABLE, replace=True, better="errors=low")
    assert "Errors (lower is better)" in analyst.get("/judgments/old one/report/ratings.md").text


def test_a_broken_upload_names_the_users_own_file_and_stores_nothing(researcher):
    assert "<li>ratings.csv, row 13: fluency should be" in upload(researcher, TABLE + "5,a,w,good,1").text
    assert not Import.objects.exists()
