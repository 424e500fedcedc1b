"""The form's label and help for each key of a study or game file, by section."""

Fields = dict[str, tuple[str, str]]

TEXTS: Fields = {
    "title": ("Title", ""),
    "consent": (
        "Consent",
        "The built-in text names no institution or contact. Use the one that your ethics board approved.",
    ),
    "instructions": ("Instructions", "Plain text. A blank line starts a paragraph."),
}
SEED: Fields = {"seed": ("Seed", "Decides which targets are drawn.")}
PASSING: Fields = {
    "min_checks_passed": ("Share of checks to pass", "From 0 to 1. Anyone below it is excluded.")
}

SIZE: Fields = {
    "targets": ("Targets", "From each split. Every system is judged on the same ones."),
    "set_size": ("Set size", "Descriptions from each system for a target."),
    "judgments": ("Judgments", "Workers for each stimulus."),
    "quorum": ("Quorum", "How many of them must succeed."),
    "batch": ("Stimuli in an assignment", "What one worker does in a sitting."),
    "practice": ("Practice rounds", "With feedback, before the real ones."),
    "checks": ("Hidden checks", "In each assignment. They catch careless work."),
}
STUDY: dict[str, Fields] = {
    "Size": SIZE,
    "Consent and instructions": TEXTS,
    "Questions": {
        "reveal_target": ("Show the intended object before the questions", ""),
        "unambiguous_question": ("Question about each description", "Answered Yes or No."),
        "diversity_question": ("Question about the set", ""),
        "diversity_scale": ("Its five answers", "One a line, from identical to very different."),
    },
    "Rules": {
        "hit": ("A box is a hit if it", ""),
        "iou": ("Overlap needed", "Intersection over union, from 0 to 1."),
        **PASSING,
        "min_seconds": ("Least seconds a check", "A worker whose median is quicker is excluded."),
        "targets_per_picture": ("Targets in one picture", "At most. Each further one needs further workers."),
        "assignments_per_worker": ("Assignments for a worker", "Above 1, the last screen offers more."),
        "lease_minutes": ("Minutes of silence", "After these, a worker's unfilled slots go to others."),
        **SEED,
        "exclude_straight_lining": ("Exclude those who give one answer to everything in every check", ""),
    },
}
GAME: dict[str, Fields] = {
    "Size": {
        "targets": ("Targets", "From each split ticked, or in all. Empty plays every one."),
        "expressions": ("Expressions wanted", "Verified ones for each target. 0 only tests systems."),
        "judgments": ("Judgments", "Listeners for each system's expression."),
        "rounds": ("Rounds", "Successes that earn the completion code."),
        "practice": ("Practice rounds", "They count for nothing."),
        "checks": ("Hidden checks", "Among a player's rounds. They catch careless play."),
    },
    "Consent and instructions": TEXTS,
    "Banned words": {
        "banned": (
            "Words that a speaker may not use",
            "One word or phrase a line. The line refcoco+ adds that dataset's location words.",
        ),
    },
    "Rules": {
        "objects": ("Objects to play", ""),
        "smallest": ("Smallest new object", "As a share of its picture, from 0 to 1."),
        "give_up": ("Failed attempts", "After these, a target is no longer dealt."),
        **PASSING,
        "max_length": ("Longest expression", "In characters."),
        "round_seconds": ("Seconds in a round", ""),
        "idle_seconds": ("Seconds idle", "How long a player may keep a partner waiting."),
        "away_seconds": ("Seconds away", "How long a partner's connection may be down."),
        "lobby_seconds": ("Seconds in the lobby", "How long a newcomer waits for a partner."),
        **SEED,
        "live": ("Pair players who are online together", ""),
    },
}
CHOICES = {
    "hit": [("iou", "overlaps the target enough"), ("best-match", "fits the target best")],
    "objects": [("targets", "Those with expressions"), ("all", "All in the pictures")],
}
