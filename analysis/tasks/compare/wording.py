"""How the write-up describes a `compare` study."""

from analysis.tasks import results_of
from analysis.writeup.document import Prose, listed, many
from analysis.writeup.task import Criterion, TaskWording

POINTS = ("The first description", "The second description", "They are equally good")
SCORING = (
    "Two systems' gap in preference is the share of judgments that chose one minus the share that chose the "
    "other. Systems were ranked by a Bradley-Terry model with ties as half wins, whose intervals come from "
    "the same cluster-robust variances."
)


class Wording(TaskWording):
    agreed_on = "the choices"
    absolute_or_relative = (
        "Relative for preference: two systems' outputs are shown together. Any further question is about one "
        "output, after both were seen."
    )

    def procedure(self, person: str) -> Prose:
        prose: Prose = [
            f"A {person} saw the picture with the target marked and two systems' expressions, one above the "
            "other, and chose the better or said that they were equally good.",
            "Every pair of systems met on every target, and each of the two took turns to be shown first.",
            "Where two systems wrote the same text, nobody judged it, and it counted as "
            f"{many(self.design['judgments'], 'tie')}.",
        ]
        if asked := [f"{each.title.lower()} ({each.form})" for each in results_of(self.design).questions]:
            prose.append(f"After a choice, they were asked of each expression in turn about {listed(asked)}.")
        return prose

    def criteria(self) -> list[Criterion]:
        return [Criterion("Preference", SCORING, "preference", self.design["question"], POINTS)]
