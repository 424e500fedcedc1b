"""What the site asks of a kind of task. docs/contributor/tasks.md shows how to write one."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

from pydantic import model_validator

from evalsite.corpus.models import HUMAN, Object
from evalsite.crowd.design import InvalidKey, Labels, Preset
from evalsite.studies.design import Design
from evalsite.studies.models import Stimulus, StudyTarget, Trial
from evalsite.studies.sides import turn_of
from evalsite.studies.simulation.persona import Persona

Step = dict[str, Any]
"""What the browser is sent for one screen."""

Answers = Mapping[str, Any]
"""A trial's stored answers, by kind of step."""


class Task(Design):
    """A study's design, together with how its kind of task is drawn, shown, checked and simulated."""

    preset: ClassVar[Preset]
    labels: ClassVar[dict[str, Labels]] = {}
    """The console's labels for the task's own keys, by section of the form."""
    spammers: ClassVar[tuple[str, ...]]
    """The kinds of simulated worker that `spam` answers for."""
    sides: ClassVar[int] = 1
    """2 if a stimulus sets two systems' texts side by side, one from each. `turn` then gives their order."""

    own_types: ClassVar[tuple[str, ...]] = ()
    """The types of question that its own steps mount. The page loads these, and those of the design."""

    # The draw

    @classmethod
    def preset_keys(cls, systems: list[str]) -> dict[str, Any]:
        """Give the keys that the console's preset starts with, if these systems have enough texts."""
        return {"systems": [*systems, HUMAN]}

    @property
    def texts_shown(self) -> int:
        """How many of a system's expressions make a stimulus."""
        return 1

    @property
    def texts_in_all(self) -> int:
        """How many texts a stimulus has on all its sides, and so a check."""
        return self.texts_shown * self.sides

    def advice(self, possible: Callable[[int], int]) -> str:
        """Add to a refusal for too few targets. `possible` counts the targets that have so many texts."""
        return ""

    # The steps

    @property
    @abstractmethod
    def steps(self) -> tuple[str, ...]:
        """The kinds of step that make one judgment, in order. Each name has 20 characters at most."""

    @property
    def question_steps(self) -> tuple[str, ...]:
        """Those of `steps` that only ask the design's `questions`, which `rated_share` can leave out."""
        return ()

    @abstractmethod
    def show(self, kind: str, trial: Trial, answers: Answers) -> dict[str, Any]:
        """Give what a step tells the browser besides the picture. Nothing else may reach it."""

    @abstractmethod
    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        """Give the answer as it is to be stored. Raises `Refusal` if it is not a whole one."""

    # Practice and checks

    @property
    @abstractmethod
    def true_counts(self) -> list[int]:
        """How many of a check's texts may be its target's own. The rest were written of other objects."""

    def confusable(self, thing: Object, others: list[Object]) -> list[list[float]]:
        """Give the boxes that a check's target must stand clear of, so that its mark is on no other."""
        return [other.box for other in others]

    @property
    def spare_picture(self) -> str:
        """What a picture must have to serve as a check, in the words of the refusal if too few do."""
        return "a described object that stands clear of the others"

    @property
    @abstractmethod
    def enough_checks(self) -> int:
        """How many it takes for the default rules to tell guessing from honest work."""

    @abstractmethod
    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        """Say, for each text of a check or a practice round, whether the worker got it right."""

    @abstractmethod
    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        """Give what the browser is told after a practice round: `passed`, a `message`, and what to show."""

    def is_straight(self, answers: Answers) -> bool | None:
        """Say whether all questions on one scale got one answer. None if no two on a scale were asked."""
        return None

    @property
    def straight_lines_are_careless(self) -> bool:
        """Whether one answer to all of a check's questions contradicts itself."""
        return False

    @abstractmethod
    def agreement(self, one: Answers, other: Answers) -> float:
        """Measure how alike two workers' answers to a stimulus are, from 0 to 1."""

    # Simulated workers

    @abstractmethod
    def simulate(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        """Answer as an honest worker might."""

    @abstractmethod
    def spam(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        """Answer as a worker who does not try. `persona.kind` is one of `spammers`."""

    # What every task does alike

    @model_validator(mode="after")
    def _share_has_questions(self) -> Self:
        if self.rated_share < 1 and not self.question_steps:
            raise InvalidKey(
                "rated_share is the share of targets that get the questions, and this design has none. "
                "Leave it out",
                field="rated_share",
            )
        return self

    @property
    def trials_per_assignment(self) -> int:
        """The most stimuli that a worker meets in one assignment. Only their first has the practice."""
        return self.practice + self.batch + self.checks

    def turn(self, trial: Trial) -> int:
        """Give the side, from 0, to show first. A stimulus's slots take turns, as do a worker's checks."""
        return turn_of(trial.key, trial.stimulus_id, self.sides)

    def steps_of(self, stimulus: Stimulus) -> tuple[str, ...]:
        if stimulus.role == Stimulus.Role.PRACTICE:
            return self.steps[0], "feedback"
        if stimulus.target.rated:
            return self.steps
        return tuple(step for step in self.steps if step not in self.question_steps)

    def step(self, trial: Trial, answers: Answers, size: int, practice: int) -> Step:
        """Give the trial's next step, but for pictures. Of `size` trials, `practice` are counted apart."""
        stimulus, kind = trial.stimulus, self.steps_of(trial.stimulus)[trial.answered]
        progress = {"position": trial.position - practice, "total": size - practice}
        if trial.position <= practice:
            progress = {"position": trial.position, "total": min(practice, size), "practice": True}
        shown = self.feedback(stimulus, answers) if kind == "feedback" else self.show(kind, trial, answers)
        return {"id": f"{trial.key}.{kind}", "kind": kind, "progress": progress} | shown
