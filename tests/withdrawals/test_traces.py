"""What an erasure must not leave for later: old zips, models' words, and work on erased texts."""

import pytest

from evalsite.jobs import transfers
from tests.withdrawals.steps import WORD, leave, play

pytestmark = pytest.mark.usefixtures("data_only")
STUDY = {"dataset": "said", "systems": ["human"], "targets": 8, "targets_per_picture": 2}
STUDY |= {"judgments": 1, "quorum": 1}


@pytest.fixture
def leaver(room):
    return play(room(expressions=1, targets=8))


def test_zips_that_an_earlier_release_packed_are_removed(home, leaver):
    old, other = transfers.place("export-1.zip"), transfers.place("dataset-2.zip")
    other.touch()
    for clear in (transfers.sweep, lambda: leave(leaver)):
        old.write_text(WORD)
        clear()
        assert list(transfers.place().iterdir()) == [other]
