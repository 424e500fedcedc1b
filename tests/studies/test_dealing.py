import math
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from evalsite.studies.slot_choice import LOOKAHEAD, FreeSlot, deal


def slots(kinds_by_picture, judgments):
    stimuli = [(picture, kind) for picture, kinds in enumerate(kinds_by_picture) for kind in kinds]
    return [
        FreeSlot(number * judgments + copy, number, *stimulus)
        for number, stimulus in enumerate(stimuli)
        for copy in range(judgments)
    ]


def deal_out(free, batch):
    window = LOOKAHEAD * batch * max(Counter(slot.picture for slot in free).values())
    hands = []
    while free:
        hands.append(deal(free[:window], batch))
        free = [slot for slot in free if slot not in hands[-1]]
    return hands


@given(
    st.lists(st.sets(st.integers(0, 4), min_size=1), min_size=1, max_size=30),
    st.integers(1, 3),
    st.integers(1, 12),
)
def test_any_study_is_dealt_to_the_fewest_workers_possible(kinds_by_picture, judgments, batch):
    free = slots(kinds_by_picture, judgments)
    hands = deal_out(free, batch)
    assert len(hands) == max(math.ceil(len(free) / batch), judgments * max(map(len, kinds_by_picture)))
    assert sorted(slot for hand in hands for slot in hand) == free
    assert all(len({slot.picture for slot in hand}) == len(hand) <= batch for hand in hands)


@given(st.integers(1, 40), st.integers(1, 5), st.integers(1, 3), st.integers(1, 20))
def test_every_worker_gets_the_systems_in_even_shares(pictures, systems, judgments, batch):
    for hand in deal_out(slots([range(systems)] * pictures, judgments), min(batch, pictures)):
        shares = [sum(slot.systems == system for slot in hand) for system in range(systems)]
        assert max(shares) - min(shares) <= 1


def test_a_top_up_evens_out_what_the_worker_has_had():
    assert [slot.systems for slot in deal(slots(["ab"] * 20, 3), 3, held=["a", "a", "a"])] == ["b"] * 3


def test_the_first_pictures_are_finished_first():
    hands = deal_out(slots(["abc"] * 60, 3), 20)
    assert {slot.picture for hand in hands[:9] for slot in hand} == set(range(20))
