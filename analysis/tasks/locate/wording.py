"""How the write-up describes a `locate` study."""

from analysis.tasks import results_of
from analysis.writeup.document import Prose, listed
from analysis.writeup.task import Criterion, TaskWording


class Wording(TaskWording):
    agreed_on = "hits"

    def procedure(self, person: str) -> Prose:
        prose: Prose = [
            f"A {person} saw the picture and one expression, and drew a box around what it described, or "
            "said that they could not find it."
        ]
        if asked := [f"{each.title.lower()} ({each.form})" for each in results_of(self.design).questions]:
            is_seen = self.design["reveal_target"]
            seen = "With the target then revealed" if is_seen else "Without being shown the target"
            prose.append(f"{seen}, they rated {listed(asked)}.")
        return prose

    def criteria(self) -> list[Criterion]:
        hit = "it overlapped the target, and no other annotated object had a higher intersection over union"
        if self.design["hit"] == "iou":
            hit = f"its intersection over union with the target was at least {self.design['iou']:g}"
        scoring = f"A box hit if {hit}; task success is the share of targets on which {self.quorum} hit."
        doing = "They look for the described object, and their box is recorded."
        success = Criterion("Task success", scoring, "accuracy", doing=doing)
        share = f"A box hit if {hit}; accuracy is the share of judgments that hit."
        accuracy = Criterion("Accuracy", share, "accuracy", doing=doing)
        if self.design["judgments"] == 1:
            return [accuracy]
        return [accuracy, success] if self.design.get("measure") == "accuracy" else [success]
