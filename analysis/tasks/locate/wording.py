"""How the write-up describes a `locate` study."""

from analysis.tasks.search.wording import SearchWording
from analysis.writeup.document import Prose
from analysis.writeup.task import Criterion


class Wording(SearchWording):
    def procedure(self, person: str) -> Prose:
        several = ", or that several objects fitted" * self.design.get("several_fit", False)
        return [
            f"A {person} saw the picture and one expression, and drew a box around what it described, or "
            f"said that they could not find it{several}.",
            *self.questioning(),
        ]

    def criteria(self) -> list[Criterion]:
        hit = "it overlapped the target, and no other annotated object had a higher intersection over union"
        if self.design["hit"] == "iou":
            hit = f"its intersection over union with the target was at least {self.design['iou']:g}"
        scoring = f"A box hit if {hit}; task success is the share of targets on which {self.quorum} hit."
        doing = "They look for the described object, and their box is recorded."
        success = Criterion("Task success", scoring, "accuracy", doing=doing)
        share = f"A box hit if {hit}; accuracy is the share of judgments that hit."
        accuracy = Criterion("Accuracy", share, "accuracy", doing=doing)
        if self.design.get("several_fit"):
            apart = ' "Several fit" is a miss, and is reported as ambiguous.'
            success, accuracy = (each._replace(scoring=each.scoring + apart) for each in (success, accuracy))
        if self.design["judgments"] == 1:
            return [accuracy]
        return [accuracy, success] if self.design.get("measure") == "accuracy" else [success]
