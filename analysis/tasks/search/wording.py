"""What the write-up says of any task in which a worker looks for the described object."""

from analysis.tasks import results_of
from analysis.writeup.document import Prose, listed
from analysis.writeup.task import TaskWording


class SearchWording(TaskWording):
    agreed_on = "hits"

    def questioning(self) -> Prose:
        """Say what was asked after the search, if anything."""
        if not (asked := [f"{each.title.lower()} ({each.form})" for each in results_of(self.design).questions]):
            return []
        is_seen = self.design["reveal_target"]
        seen = "With the target then revealed" if is_seen else "Without being shown the target"
        return [f"{seen}, they rated {listed(asked)}."]
