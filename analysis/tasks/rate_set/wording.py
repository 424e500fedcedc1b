"""How the write-up describes a `rate-set` study."""

from analysis.tasks import results_of
from analysis.writeup.document import Prose, listed
from analysis.writeup.task import Criterion, TaskWording


class Wording(TaskWording):
    agreed_on = "whether an expression is unambiguous"

    def procedure(self, person: str) -> Prose:
        prose: Prose = [
            f"A {person} saw the picture with the target marked and a set of {self.design['set_size']} "
            "expressions, said of each whether it was unambiguous, and rated the set's diversity (5 points)."
        ]
        following = [each for each in results_of(self.design).questions if each.follows]
        if asked := [f"{each.title.lower()} ({each.form})" for each in following]:
            prose.append(f"They then answered questions about the whole set, on {listed(asked)}.")
        return prose

    def criteria(self) -> list[Criterion]:
        scoring = f"A set's quality is the number of its expressions that {self.quorum} found unambiguous."
        return [
            Criterion("Quality", scoring, "unambiguous", self.design["unambiguous_question"], ("No", "Yes"))
        ]
