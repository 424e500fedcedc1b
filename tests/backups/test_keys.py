"""A process that has the site's database, but another secret key."""

import pytest
from django.test import override_settings

from evalsite.backups.create import back_up
from evalsite.backups.keys import claim_database
from evalsite.backups.restore import restore
from evalsite.errors import InputError
from evalsite.storage.database import migrate_if_needed
from tests.backups.homes import BACKUP, at
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.conftest import market  # noqa: F401

# ruff: noqa: F811

REFUSAL = "not the secret key that this database is served with"


def another_key():
    return override_settings(SECRET_KEY="0123456789" * 5)


def test_a_sync_under_another_key_buys_no_places_and_sets_nobody_aside(market):
    claim_database()
    opened()
    market.publish(places=3)
    for worker in ("A1", "A2"):
        market.accept(worker).work()
    market.wait(hours=3)
    with another_key():
        assert REFUSAL in market.sync().problem
    assert sum(market.standin.places()) == 3
    assert not market.posting.visits.filter(set_aside=True).exists()
    assert market.sync().problem == ""
    assert market.paid() == [("A1", "reward", "1.00"), ("A2", "reward", "1.00")]


def test_a_command_from_the_wrong_folder_neither_marks_the_database_nor_is_kept_from_reading(released):
    with at(released):
        with another_key():
            migrate_if_needed()
            before = run("report", "boxes")
        claim_database()
        with another_key():
            assert run("report", "boxes") == before


def test_another_key_can_neither_serve_nor_back_up_unless_it_is_made_the_new_one(released, homes):
    with at(released):
        migrate_if_needed()
        claim_database()
        with another_key():
            for refused in (lambda: run("serve", "--port=-1"), lambda: back_up(homes / "backup.zip")):
                with pytest.raises(InputError, match=rf"secret-key is {REFUSAL}"):
                    refused()
            with pytest.raises(InputError, match="Cannot listen"):
                run("serve", "--port=-1", "--new-key")
            back_up(homes / "backup.zip")
        with pytest.raises(InputError, match=REFUSAL):
            claim_database()


def test_nothing_is_restored_under_a_site_that_has_started(homes):
    with at(homes / "new"):
        migrate_if_needed()
        claim_database()
        with pytest.raises(InputError, match="before any `serve`"):
            restore(BACKUP)


def test_a_process_that_began_before_a_restore_may_not_go_on_with_its_own_key(homes):
    with at(homes / "new") as home:
        restore(BACKUP)
        with pytest.raises(InputError, match=REFUSAL):
            run("recruit", "reconcile", "--yes")
    with at(home):
        claim_database()
