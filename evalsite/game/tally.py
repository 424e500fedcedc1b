"""Working out from the rounds which expressions are verified, and what may still be dealt."""

from collections import Counter, defaultdict

from evalsite.game.design import GameDesign
from evalsite.game.models import GameTarget, Phrase, Round

RUNNING = ""
SUCCESS, MISS, TIMEOUT = Round.Outcome.SUCCESS, Round.Outcome.MISS, Round.Outcome.TIMEOUT

TIMEOUTS_TO_FAIL = 2
"""One listener who has walked away must not cost a speaker their expression."""


def tally(rules: GameDesign, target: GameTarget) -> None:
    """Running rounds and queued expressions hold their place, so that no count is ever passed."""
    outcomes: dict[int | None, Counter[str]] = defaultdict(Counter)
    for key, outcome in target.rounds.values_list("phrase", "outcome"):
        outcomes[key][outcome] += 1
    hopeful, failed = outcomes[None][RUNNING], outcomes[None][TIMEOUT]
    for phrase in target.phrases.all():
        heard, verified = outcomes[phrase.pk], False
        if phrase.kind == Phrase.Kind.PLAYER:
            verified = heard[SUCCESS] > 0
            has_failed = not verified and (heard[MISS] > 0 or heard[TIMEOUT] >= TIMEOUTS_TO_FAIL)
            failed += has_failed or phrase.withheld
            hopeful += not (has_failed or phrase.withheld)
            wanted = not (verified or has_failed or heard[RUNNING])
        else:
            taken = heard[RUNNING] + heard[SUCCESS] + heard[MISS] + heard[TIMEOUT]
            wanted = phrase.kind == Phrase.Kind.FILLER or taken < rules.judgments
        is_open = wanted and not phrase.withheld
        if (phrase.verified, phrase.open) != (verified, is_open):
            Phrase.objects.filter(pk=phrase.pk).update(verified=verified, open=is_open)
    GameTarget.objects.filter(pk=target.pk).update(
        expressions=target.references + hopeful + failed,
        open=hopeful < rules.expressions and failed < rules.give_up,
    )
