"""The form's label and help for the keys that every study has, and for a game's, by section."""

from evalsite.crowd.design import Label, Labels
from evalsite.studies.tasks import task_class

TEXTS: Labels = {
    "title": Label("Title"),
    "consent": Label(
        "Consent",
        "The built-in text names no institution or contact. Use the one that your ethics board approved.",
    ),
    "instructions": Label("Instructions", "Plain text. A blank line starts a paragraph."),
}
SEED: Labels = {"seed": Label("Seed", "Decides which targets are drawn.")}
PASSING: Labels = {
    "min_checks_passed": Label("Share of checks to pass", "From 0 to 1. Anyone below it is excluded.")
}

SIZE: Labels = {
    "measure": Label("Main measure", "The comparison that sizes the study and can stop it."),
    "detect": Label("Difference to detect", "In points. The number of targets is worked out from it."),
    "targets": Label("Targets", "From each split. Leave it empty if you give a difference to detect."),
    "looks": Label("Looks", "Up to 10. Above 1, the study stops as soon as the answer is clear."),
    "judgments": Label("Judgments", "Workers for each stimulus."),
    "quorum": Label("Quorum", "How many of them must succeed. Empty: a majority."),
    "batch": Label("Stimuli in an assignment", "What one worker does in a sitting."),
    "practice": Label("Practice rounds", "With feedback, before the real ones."),
    "checks": Label("Hidden checks", "In each assignment. They catch careless work."),
}
STUDY: dict[str, Labels] = {
    "Size": SIZE,
    "Consent and instructions": TEXTS,
    "Questions": {
        "rated_share": Label("Share of targets rated", "Up to 1. Questions take most of a worker's time.")
    },
    "Questionnaire": {"comment": Label("End with a comment box")},
    "Rules": {
        **PASSING,
        "min_seconds": Label("Least seconds a check", "A worker whose median is quicker is excluded."),
        "targets_per_picture": Label(
            "Targets in one picture", "At most. Empty: 1, or as few as the difference to detect allows."
        ),
        "repeated_share": Label(
            "Share of targets judged twice", "From 0 to 1. With one judgment, this gives workers' agreement."
        ),
        "assignments_per_worker": Label("Assignments for a worker", "Above 1, the last screen offers more."),
        "lease_minutes": Label("Minutes of silence", "After these, a worker's unfilled slots go to others."),
        **SEED,
        "exclude_straight_lining": Label("Exclude those who give one answer to everything in every check"),
    },
}
OBJECTS = [("targets", "Those with expressions"), ("all", "All in the pictures")]
GAME: dict[str, Labels] = {
    "Size": {
        "targets": Label("Targets", "From each split ticked, or in all. Empty plays every one."),
        "expressions": Label("Expressions wanted", "Verified ones for each target. 0 only tests systems."),
        "judgments": Label("Judgments", "Listeners for each system's expression."),
        "rounds": Label("Rounds", "Successes that earn the completion code."),
        "practice": Label("Practice rounds", "They count for nothing."),
        "checks": Label("Hidden checks", "Among a player's rounds. They catch careless play."),
    },
    "Consent and instructions": TEXTS,
    "Banned words": {
        "banned": Label(
            "Words that a speaker may not use",
            "One word or phrase a line. The line refcoco+ adds that dataset's location words.",
        ),
    },
    "Rules": {
        "objects": Label("Objects to play", choices=OBJECTS),
        "smallest": Label("Smallest new object", "As a share of its picture, from 0 to 1."),
        "give_up": Label("Failed attempts", "After these, a target is no longer dealt."),
        **PASSING,
        "max_length": Label("Longest expression", "In characters."),
        "round_seconds": Label("Seconds in a round"),
        "idle_seconds": Label("Seconds idle", "How long a player may keep a partner waiting."),
        "away_seconds": Label("Seconds away", "How long a partner's connection may be down."),
        "lobby_seconds": Label("Seconds in the lobby", "How long a newcomer waits for a partner."),
        **SEED,
        "live": Label("Pair players who are online together"),
    },
}


def sections_of(task: str) -> dict[str, Labels]:
    """Give a study's sections. In each, the task's own keys come before all common ones but the size."""
    shape = task_class(task)
    own, common = shape.labels, STUDY if "questions" in shape.model_fields else STUDY | {"Questions": {}}
    first = {"Size": {key: SIZE[key] for key in ("measure", "detect", "targets")}}
    return {title: first.get(title, {}) | own.get(title, {}) | common.get(title, {}) for title in STUDY | own}
