"""Working out from the rounds which expressions are verified, and what may still be dealt."""

from collections import Counter, defaultdict

from evalsite.game.design import GameDesign
from evalsite.game.models import GameTarget, Phrase, Round
from evalsite.rows import fetch, put

RUNNING = ""
SUCCESS, MISS, TIMEOUT = Round.Outcome.SUCCESS, Round.Outcome.MISS, Round.Outcome.TIMEOUT

TIMEOUTS_TO_FAIL = 2
"""One listener who has walked away must not cost a speaker their expression."""


def tally(rules: GameDesign, key: int) -> None:
    """Running rounds and queued expressions hold their place, so that no count is ever passed."""
    outcomes: dict[int | None, Counter[str]] = defaultdict(Counter)
    for round in fetch(Round, "target_id", key):
        # A live listener had only what time the speaker left them.
        if not (round.outcome == TIMEOUT and round.speaker_id and round.phrase_id):
            outcomes[round.phrase_id][round.outcome] += 1
    hopeful, failed = outcomes[None][RUNNING], outcomes[None][TIMEOUT]
    for phrase in fetch(Phrase, "target_id", key):
        heard, verified = outcomes[phrase.pk], False
        if phrase.kind == Phrase.Kind.PLAYER:
            verified = heard[SUCCESS] > 0
            has_failed = not verified and (heard[MISS] > 0 or heard[TIMEOUT] >= TIMEOUTS_TO_FAIL)
            failed += has_failed or phrase.withheld
            hopeful += not (has_failed or phrase.withheld)
            wanted = not (verified or has_failed or heard[RUNNING])
        else:
            taken = (
                heard[RUNNING] + heard[SUCCESS] + heard[MISS] + heard[TIMEOUT] + heard[Round.Outcome.REPORTED]
            )
            wanted = phrase.kind == Phrase.Kind.FILLER or taken < rules.judgments
        is_open = wanted and not phrase.withheld
        if (phrase.verified, phrase.open) != (verified, is_open):
            put(Phrase, phrase.pk, verified=verified, open=is_open)
    put(
        GameTarget,
        key,
        expressions=fetch(GameTarget, "id", key)[0].references + hopeful + failed,
        open=hopeful < rules.expressions and failed < rules.give_up,
    )
