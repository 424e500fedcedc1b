import csv
import io
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from analysis.figures import Chart
from evalsite.errors import InputError
from evalsite.reports import attributes
from evalsite.reports.sources import find_source
from tests.crowd import add_system, import_blocks
from tests.reports.games import said, staged

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def dataset(tmp_path, settings):
    import_blocks(tmp_path, 2, ("testA", "val"))
    settings.HOME = tmp_path


def run(*words, command="analyse"):
    quiet = {"stdout": io.StringIO(), "stderr": io.StringIO()}
    return json.loads(call_command(command, *map(str, words), "--format", "json", **quiet))


def colours(summary):
    rows = summary["tables"]["attributes"]
    return {row["system"]: (row["count"], row["n"]) for row in rows if row["attribute"] == "colour"}


def test_a_system_is_shown_beside_people_with_the_users_words(tmp_path, monkeypatch):
    monkeypatch.setattr(Chart, "render", lambda chart, format: b"")
    (words := tmp_path / "words.toml").write_text('colour = ["red"]')
    summary = run("blocks", "alpha", "--split", "val", "--words", words, "--out", tmp_path / "out")
    assert colours(summary) == {"human": (2, 4), "alpha": (1, 2)}
    rows = list(csv.DictReader((tmp_path / "out/tags.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (rows[0]["text"], rows[0]["type"], rows[0]["colour"]) == ("red block", "block", "red")
    again = run(
        "blocks", "alpha", "--split", "val", "--words", tmp_path / "out/words_used.toml", command="analyze"
    )
    assert again == summary


def test_only_a_games_verified_expressions_count_and_its_page_follows_them(admin_client):
    game = staged()
    said(game, 0, "Red block!", verified=True)
    said(game, 1, "blue block", verified=True, withheld=True)
    waiting = said(game, 1, "right block")
    page = reverse("game-analysis", args=["play"]) + "?format=json"
    assert colours(run("play")) == colours(admin_client.get(page).json()) == {"human": (1, 1)}
    game.phrases.filter(pk=waiting.pk).update(verified=True)
    assert colours(admin_client.get(page).json()) == {"human": (1, 2)}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["block"], "Choose from: blocks, play"),
        (["blocks", "gamma"], "no system 'gamma'"),
        (["blocks", "--split", "train"], "no split 'train'"),
        (["blocks", "--words", "absent.toml"], "absent.toml: No such file"),
        (["play"], "no verified expressions"),
    ],
)
def test_bad_input_is_explained(words, message):
    staged()
    with pytest.raises(InputError, match=message):
        run(*words)


def test_the_page_is_listed_and_its_files_reuse_its_analysis(admin_client, client, monkeypatch):
    page = reverse("dataset-analysis", args=["blocks"])
    assert page in admin_client.get(f"/datasets/{find_source('blocks').row.pk}/").text
    assert client.get(page).url.startswith(reverse("login"))
    text = admin_client.get(page, {"system": "alpha"}).text
    monkeypatch.delattr(attributes, "analysis_of")
    links = re.findall(r'href="([^"]+/(?:dice\.csv|together\.svg|positions\.svg)[^"]*)"', text)
    assert len(links) == 3
    assert all(b"alpha" in admin_client.get(link.replace("&amp;", "&")).content for link in links)


def test_the_page_follows_replaced_outputs(admin_client, tmp_path):
    page = reverse("dataset-analysis", args=["blocks"]) + "?system=alpha&format=json"
    assert colours(admin_client.get(page).json())["alpha"] == (4, 4)
    add_system(tmp_path, "alpha", [(ref, "block") for ref in range(4)], replace=True)
    assert colours(admin_client.get(page).json())["alpha"] == (0, 4)


def test_a_system_that_is_not_english_is_refused_by_the_command_and_the_page(admin_client, tmp_path):
    add_system(tmp_path, "german", [(ref, "der rote Würfel links") for ref in range(4)])
    with pytest.raises(InputError, match=r"in the system 'german' \(4 of 4 .*'würfel'.*--words"):
        run("blocks", "alpha", "german")
    page = admin_client.get(reverse("dataset-analysis", args=["blocks"]), {"system": "german"})
    assert page.status_code == 400
    assert re.search(r'role="alert">Some text is neither English[^<]*german', page.text)


def test_an_uploaded_list_outlasts_a_refusal_and_can_lift_it(admin_client, tmp_path):
    add_system(tmp_path, "chinese", [(ref, "左边的红色方块") for ref in range(4)])
    page = reverse("dataset-analysis", args=["blocks"]) + "?system=chinese"

    def uploaded(lists):
        return admin_client.post(page, {"words": SimpleUploadedFile("w.toml", lists.encode())}, follow=True)

    refused = uploaded('colour = ["红色"]')
    assert (refused.status_code, 'type="hidden" name="words"' in refused.text) == (400, True)
    shown = uploaded('colour = ["红色"]\nlocation = ["左边"]\nother = ["的"]')
    assert colours(shown.context["report"].summary)["chinese"] == (4, 4)
