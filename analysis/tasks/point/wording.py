"""How the write-up describes a `point` study."""

from analysis.tasks.search.wording import SearchWording
from analysis.writeup.document import Prose
from analysis.writeup.task import Criterion

HIT = "A click hit if it lay on the target's mask, or in its box where it had no mask"
DOING = "They look for the described object, and click it or say that nothing or several objects fit."


class Wording(SearchWording):
    def procedure(self, person: str) -> Prose:
        return [
            f"A {person} saw the picture and one expression, and clicked what it described, or said that "
            "nothing fitted or that several objects did.",
            *self.questioning(),
        ]

    def criteria(self) -> list[Criterion]:
        share = (
            f"{HIT}; accuracy is the share of judgments that hit, and the others were wrong (a click "
            "elsewhere), ambiguous (several fitted) or not found (nothing fitted)."
        )
        accuracy = Criterion("Accuracy", share, "accuracy", doing=DOING)
        if self.design.get("measure") != "task_success" or self.design["judgments"] == 1:
            return [accuracy]
        success = f"{HIT}; task success is the share of targets on which {self.quorum} hit."
        return [Criterion("Task success", success, "accuracy", doing=DOING), accuracy]
