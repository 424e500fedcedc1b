import re

import pytest
from django.urls import reverse

from tests.crowd import import_blocks
from tests.players import Room, opened

pytestmark = pytest.mark.django_db


@pytest.fixture
def game(tmp_path, monkeypatch):
    import_blocks(tmp_path, 2, ("testA",))
    game = opened(systems=["human"], judgments=1, expressions=0)
    Room(game, monkeypatch).join().play_alone()
    return game


def test_a_game_is_listed_and_its_results_can_be_downloaded(game, admin_client):
    listing = admin_client.get(reverse("studies")).text
    assert "4 of 4 judgments of systems" in listing
    assert game.join_link in listing
    assert "No studies yet" not in listing
    page = admin_client.get(reverse("game-report", args=["match"])).text
    assert "100.0%" in page
    links = re.findall(r'href="([^"]+\.(?:csv|svg))\?snapshot', page)
    links = [link for link in links if "/report/" in link]
    assert [link.rpartition("/")[2] for link in links] == ["click_success.svg", "results.csv", "rounds.csv"]
    assert all(b"game:match" in admin_client.get(link).content for link in links)


def test_a_games_results_need_signing_in(game, client):
    for route, more in (("game-report", []), ("game-report-file", ["results", "csv"])):
        assert client.get(reverse(route, args=["match", *more])).url.startswith(reverse("login"))
