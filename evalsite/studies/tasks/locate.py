"""Draw a box around the described object, then rate the description (Panagiaris et al., section 6.3)."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from analysis.boxes import iou
from evalsite.crowd.design import Text, refuse_repeats
from evalsite.crowd.errors import invalid
from evalsite.studies.models import Stimulus, StudyTarget, Trial
from evalsite.studies.questions import Question
from evalsite.studies.tasks.base import Answers, Task

INSTRUCTIONS = """\
You will see a picture and a short description of one thing in it. Draw a box that fits closely around the \
whole of that thing.

If the description fits several things, choose the one that it fits best. If it fits nothing, say that you \
can't find it: that is a useful answer too."""

QUESTIONS = [
    Question(name="grammaticality", text="The description is grammatically correct."),
    Question(
        name="main_aspects",
        text="The description does not describe the main attributes correctly.",
        better="low",
    ),
    Question(
        name="correctness", text="The description does not include extraneous or incorrect information."
    ),
    Question(name="naturalness", text="It sounds like a person wrote this description.", scale="yes-no"),
]

IOU = 0.5

CHECK_IOU = 0.3
"""A check asks whether the worker found the object, and forgives a rough box."""

# Results list these beside the questions, by name.
MEASURES = ("task_success", "accuracy", "hit", "not_found", "seconds_to_locate")

# Annotated boxes can pass the picture's edge by a rounding error, and so can drawn ones.
EDGE_TOLERANCE = 1


class Locate(Task):
    task: Literal["locate"]
    title: Text = "Find what is described"
    instructions: Text = INSTRUCTIONS
    hit: Literal["iou", "best-match"] = "iou"
    iou: float = Field(default=IOU, gt=0, le=1)
    reveal_target: bool = True
    questions: list[Question] = QUESTIONS

    @field_validator("questions")
    @classmethod
    def _named_apart(cls, questions: list[Question]) -> list[Question]:
        refuse_repeats(question.name for question in questions)
        for question in questions:
            if question.name in MEASURES:
                raise ValueError(f"the report already has a measure named {question.name!r}")
        return questions

    @model_validator(mode="after")
    def _threshold_is_used(self) -> Self:
        if self.hit != "iou" and self.iou != IOU:
            raise ValueError('the threshold iou goes with hit = "iou"')
        return self

    @property
    def steps(self) -> tuple[str, ...]:
        return ("locate", "rate") if self.questions else ("locate",)

    @property
    def texts_shown(self) -> int:
        return 1

    def show(self, kind: str, trial: Trial, answers: Answers | None = None) -> dict[str, Any]:
        shown: dict[str, Any] = {"text": trial.stimulus.texts[0]}
        if kind == "rate":
            located = answers["locate"] if answers else trial.answers.get(kind="locate").data
            shown["box"] = located["box"]
            shown["questions"] = [question.for_worker() for question in self.questions]
            if self.reveal_target:
                shown["target"] = trial.stimulus.target.box
        return shown

    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        if kind == "rate":
            return {"ratings": self._ratings(answer.get("ratings"))}
        if "box" not in answer:
            raise invalid("Draw a box, or say that you can't find it.")
        return {"box": None if answer["box"] is None else _box(answer["box"], trial.stimulus.target)}

    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        return [_overlap(answers["locate"]["box"], stimulus.target.box) >= CHECK_IOU]

    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        box, target = answers["locate"]["box"], stimulus.target.box
        overlap = _overlap(box, target)
        if box is None:
            message = "It is there, in the dashed box. Give up only when nothing fits the description."
        elif overlap >= max(self.iou, IOU):
            message = "You found the object, and your box fits it."
        elif overlap >= CHECK_IOU:
            message = "You found the object. Try to fit your box more closely, as the dashed one does."
        else:
            message = "The dashed box shows what was meant. Fit your box closely around the whole of it."
        shown = {"text": stimulus.texts[0], "box": box, "target": target}
        return shown | {"passed": overlap >= CHECK_IOU, "message": message}

    @property
    def _on_one_scale(self) -> list[Question]:
        groups = ([other for other in self.questions if other.scale == q.scale] for q in self.questions)
        return max(groups, key=len, default=[])

    def is_straight(self, answers: Answers) -> bool | None:
        given = [answers["rate"]["ratings"][question.name] for question in self._on_one_scale]
        return len(set(given)) == 1 if len(given) > 1 else None

    @property
    def straight_lines_are_careless(self) -> bool:
        return len({question.better for question in self._on_one_scale}) > 1

    @property
    def enough_checks(self) -> int:
        return 4

    def agreement(self, one: Answers, other: Answers) -> float:
        first, second = one["locate"]["box"], other["locate"]["box"]
        return float(first == second or _overlap(first, second) >= IOU)

    def _ratings(self, ratings: Any) -> dict[str, int]:
        names = [question.name for question in self.questions]
        if not isinstance(ratings, dict) or set(ratings) != set(names):
            raise invalid(f"Answer exactly these questions: {', '.join(names)}.")
        for question in self.questions:
            if not question.accepts(ratings[question.name]):
                raise invalid(f"The answer to {question.name} must be one of {sorted(question.choices)}.")
        return ratings


def _overlap(one: list[float] | None, other: list[float] | None) -> float:
    return iou(one, other) if one and other else 0


def _box(box: Any, target: StudyTarget) -> list[float]:
    if not isinstance(box, list) or len(box) != 4 or any(type(n) not in (int, float) for n in box):
        raise invalid("A box is four numbers: x, y, width and height.")
    for start, length, side in ((box[0], box[2], target.width), (box[1], box[3], target.height)):
        limit = side + EDGE_TOLERANCE
        # NaN fails every comparison, so it is refused here too.
        if not (-EDGE_TOLERANCE <= start < side and 0 < length <= limit and start + length <= limit):
            raise invalid("The box must have a width and a height, and lie inside the picture.")
    return [float(n) for n in box]
