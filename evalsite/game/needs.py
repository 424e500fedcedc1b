"""What a drafted game needs and shows, for the command and the console alike."""

from evalsite.corpus.models import HUMAN
from evalsite.game.planning import Plan, known_of, warm_ups_of
from evalsite.studies.review import Exhibit


def needs_of(plan: Plan) -> list[tuple[int, str, str]]:
    """How many, of what, and a detail."""
    design, targets = plan.design, len(plan.drawn)
    listeners = len(design.systems) * design.judgments
    return [
        (targets, "targets", f"{sum(not each.alone for each in plan.drawn):,} beside others of their type"),
        (targets * design.expressions, "verified expressions", f"{design.expressions} a target"),
        (targets * listeners, "clicks on systems' expressions", f"{design.judgments} for each"),
        (listeners + 2 * design.expressions, "distinct players at least", "nobody meets a target twice"),
        (design.practice, "practice rounds from each player", ""),
        (
            design.checks,
            "hidden checks among each player's rounds",
            f"missing over {design.check_misses} excludes",
        ),
    ]


def exhibits_of(plan: Plan) -> list[Exhibit]:
    warm_ups = {target.object: [("warm-up", text)] for target, text in warm_ups_of(plan)}
    return [
        Exhibit(
            each.name,
            each.object,
            each.split,
            [*each.recordings.items(), *warm_ups.get(each.object, [])],
            each.object in plan.replacements,
        )
        for each in plan.drawn
    ] + [Exhibit(each.name, each.object, kind.value, [(HUMAN, text)]) for each, kind, text in known_of(plan)]
