import pytest

from evalsite.corpus.copies import keep_copy
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord, ReferenceRecord, TargetRecord
from evalsite.corpus.store import store_dataset
from evalsite.errors import InputError
from evalsite.game.kind import GAME
from tests import crowd
from tests.photos import encoded, noise
from tests.players import Room, opened

THINGS = {"cat": ("cat", 50), "known": ("dog", 50), "new": ("dog", 50), "speck": ("dog", 2)}


def store(name, targets):
    objects = [ObjectRecord(key, "1", kind, (0, 0, side, side)) for key, (kind, side) in THINGS.items()]
    records = DatasetRecords([PictureRecord("1", "1.jpg", 100, 100)], objects, targets)
    store_dataset(name, records, lambda _: {"1": keep_copy(encoded(noise((100, 100))), "jpg")})


def described(table):
    gamer = table.join().play_alone()
    return list(gamer.player.spoken.order_by("id").values_list("target__object__source_id", flat=True))


def test_targets_with_distractors_and_few_expressions_come_first(db, monkeypatch):
    store("pets", [TargetRecord("r", "known", "train", [ReferenceRecord("s", "left dog", "left dog")])])
    game = opened(dataset="pets", splits=["train"], objects="all", banned="refcoco+")
    assert described(Room(game, monkeypatch)) == ["new", "known", "cat"]
    assert game.notes == [
        "Objects left out because they cover less of their picture than smallest = 0.01: 1."
    ]


def test_a_game_runs_on_objects_that_have_no_expressions(db, monkeypatch):
    store("bare", [])
    table = Room(opened(dataset="bare", splits=[], expressions=1), monkeypatch)
    assert sorted(described(table)) == ["cat", "known", "new"]
    assert table.join().play_alone().player.credits == 3
    assert table.game.phrases.filter(verified=True).count() == 3


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"round": 3}, "did you mean rounds"),
        ({"banned": "left"}, "give a list of words"),
        ({"expressions": 0}, "nothing to play"),
        ({"splits": ["nope"]}, "Choose from: testA"),
        ({"systems": ["gamma"]}, "no system 'gamma'"),
        ({"targets": 25}, "24 objects of testA"),
    ],
)
def test_a_mistake_in_the_file_is_named(blocks, keys, message):
    with pytest.raises(InputError, match=message):
        opened(**keys)


def test_an_opened_game_is_frozen_and_shares_no_name_with_a_study(blocks):
    opened(), crowd.opened()
    with pytest.raises(InputError, match="frozen"):
        opened(rounds=9)
    with pytest.raises(InputError, match="already a study"):
        opened(name="pilot")
    with pytest.raises(InputError, match="already a game"):
        crowd.opened(name="match")


@pytest.mark.parametrize(
    ("keys", "field"),
    [
        ({"smallest": 0.9}, "objects"),
        ({"dropped": list(THINGS)}, "targets"),
        ({"targets": 9}, "targets"),
        ({"practice": 1}, "practice"),
        ({"checks": 5}, "checks"),
        ({"expressions": 0}, "expressions"),
    ],
)
def test_a_refused_game_names_the_field_that_the_console_shows_it_beside(db, keys, field):
    store("pets", [])
    with pytest.raises(InputError) as refusal:
        GAME.plan(GAME.design({"name": "g", "dataset": "pets"} | keys))
    assert refusal.value.field == field
