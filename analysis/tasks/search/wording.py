"""What the write-up says of any task in which a worker looks for the described object."""

from analysis.tasks import results_of
from analysis.writeup.document import Prose, listed
from analysis.writeup.task import TaskWording


class SearchWording(TaskWording):
    agreed_on = "hits"

    def questioning(self) -> Prose:
        """Say what was asked after the search, if anything."""
        task = results_of(self.design)
        if not (asked := [f"{each.title.lower()} ({each.form})" for each in task.questions]):
            return []
        did = "rated" if len(task.rated) == len(asked) else "answered questions on"
        is_seen = self.design["reveal_target"]
        seen = "With the target then revealed" if is_seen else "Without being shown the target"
        return [f"{seen}, they {did} {listed(asked)}."]
