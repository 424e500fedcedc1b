"""Working out from the rounds which expressions are verified, and what may still be dealt."""

from collections import Counter, defaultdict

from evalsite.game.design import GameDesign
from evalsite.game.models import GameTarget, Phrase, Round
from evalsite.storage.rows import fetch, put

RUNNING = ""
SUCCESS, MISS, TIMEOUT = Round.Outcome.SUCCESS, Round.Outcome.MISS, Round.Outcome.TIMEOUT
JUDGED = (SUCCESS, MISS, TIMEOUT, Round.Outcome.REPORTED)
ANSWERED = (SUCCESS, MISS, Round.Outcome.REPORTED)
"""A check that times out says only that the player looked away, so another is dealt."""

TIMEOUTS_TO_FAIL = 2
"""One listener who has walked away must not cost a speaker their expression."""


def tally(rules: GameDesign, key: int) -> bool:
    """Work out what is verified and open for one target, and give whether its counts are kept to.

    Running rounds and queued expressions hold their place, so only putting work back can pass a count.
    """
    [target] = fetch(GameTarget, "id", key)
    outcomes = _outcomes(key)
    held, failed, fits = outcomes[None][RUNNING], outcomes[None][TIMEOUT], True
    waiting = []
    for phrase in fetch(Phrase, "target_id", key):
        heard = outcomes[phrase.pk]
        if phrase.kind != Phrase.Kind.PLAYER:
            taken = sum(heard[outcome] for outcome in (RUNNING, *JUDGED))
            is_reference = phrase.kind != Phrase.Kind.SYSTEM
            fits &= is_reference or taken <= rules.judgments
            _mark(phrase, is_open=(is_reference or taken < rules.judgments) and not phrase.withheld)
            continue
        verified = heard[SUCCESS] > 0 and not phrase.void
        if phrase.void:
            pass
        elif (verified or heard[RUNNING]) and not phrase.withheld:
            held += 1
        elif phrase.withheld or has_failed(heard):
            failed += 1
        else:
            waiting.append(phrase)
            continue
        _mark(phrase, is_open=False, verified=verified)
    # An exclusion can send an expression back to wait after its place has been given to another.
    for place, phrase in enumerate(sorted(waiting, key=lambda each: each.pk), held):
        _mark(phrase, is_open=place < rules.expressions)
    hopeful = held + len(waiting)
    put(
        GameTarget,
        key,
        expressions=target.references + hopeful + failed,
        open=hopeful < rules.expressions and failed < rules.give_up and not target.reserved,
    )
    return fits and held <= rules.expressions


def has_failed(heard: Counter[str]) -> bool:
    """Say whether an expression that nobody has found is given up on."""
    return heard[MISS] > 0 or heard[TIMEOUT] >= TIMEOUTS_TO_FAIL


def _outcomes(target: int) -> dict[int | None, Counter[str]]:
    outcomes: dict[int | None, Counter[str]] = defaultdict(Counter)
    for round in fetch(Round, "target_id", target):
        # A live listener had only what time the speaker left them.
        if not (round.void or (round.outcome == TIMEOUT and round.speaker_id and round.phrase_id)):
            outcomes[round.phrase_id][round.outcome] += 1
    return outcomes


def _mark(phrase: Phrase, *, is_open: bool, verified: bool = False) -> None:
    if (phrase.verified, phrase.open) != (verified, is_open):
        put(Phrase, phrase.pk, verified=verified, open=is_open)
