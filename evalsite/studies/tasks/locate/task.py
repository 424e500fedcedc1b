"""Draw a box around the described object, then rate the description (Panagiaris et al., section 6.3)."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from analysis.boxes import iou
from evalsite.corpus.models import Object
from evalsite.crowd.design import InvalidKey, Label, Preset, Text, refuse_repeats
from evalsite.crowd.errors import invalid
from evalsite.studies.gold_items import CHECK_IOU
from evalsite.studies.models import Stimulus, StudyTarget, Trial
from evalsite.studies.questions import AnyQuestion, accept_ratings
from evalsite.studies.questions.base import Question
from evalsite.studies.questions.scale.question import Scale
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers, Step, Task

INSTRUCTIONS = """\
You will see a picture and a short description of one thing in it. Draw a box that fits closely around the \
whole of that thing.

If the description fits several things, choose the one that it fits best. If it fits nothing, say that you \
can't find it: that is a useful answer too."""

QUESTIONS: list[Question] = [
    Scale(name="grammaticality", text="The description is grammatically correct."),
    Scale(
        name="main_aspects",
        text="The description does not describe the main attributes correctly.",
        better="low",
    ),
    Scale(name="correctness", text="The description does not include extraneous or incorrect information."),
    Scale(name="naturalness", text="It sounds like a person wrote this description.", scale="yes-no"),
]

IOU = 0.5
HITS = [("iou", "overlaps the target enough"), ("best-match", "fits the target best")]

CENTRE_BOXES = (1, 3 / 4, 1 / 2, 1 / 3)
"""As shares of the picture's sides. None of them may pass a check."""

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
    questions: list[AnyQuestion] = QUESTIONS

    preset = Preset(
        "Find the object",
        "Workers draw a box around what a description picks out, then rate it. The paper's main protocol.",
    )
    labels = {
        "Questions": {"reveal_target": Label("Show the intended object before the questions")},
        "Rules": {
            "hit": Label("A box is a hit if it", choices=HITS),
            "iou": Label("Overlap needed", "Intersection over union, from 0 to 1."),
        },
    }
    spammers = ("random", "whole picture", "centre", "can't find", "straight-liner")
    true_counts: ClassVar = [1]
    enough_checks: ClassVar = 4
    spare_picture: ClassVar = "a described object that stands clear of the centre and of others of its kind"

    @field_validator("questions")
    @classmethod
    def _named_apart(cls, questions: list[Question]) -> list[Question]:
        for name in refuse_repeats([question.name for question in questions]):
            if name in MEASURES:
                raise ValueError(f"the report already has a measure named {name!r}")
        return questions

    @model_validator(mode="after")
    def _threshold_is_used(self) -> Self:
        if self.hit != "iou" and self.iou != IOU:
            raise InvalidKey('the threshold iou goes with hit = "iou"', field="iou")
        return self

    @property
    def steps(self) -> tuple[str, ...]:
        return ("locate", *self.question_steps)

    @property
    def question_steps(self) -> tuple[str, ...]:
        return ("rate",) if self.questions else ()

    def show(self, kind: str, trial: Trial, answers: Answers) -> dict[str, Any]:
        shown: dict[str, Any] = {"text": trial.stimulus.texts[0]}
        if kind == "rate":
            shown["box"] = answers["locate"]["box"]
            shown["questions"] = [question.for_worker() for question in self.questions]
            if self.reveal_target:
                shown["target"] = trial.stimulus.target.box
        return shown

    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        if kind == "rate":
            return {"ratings": accept_ratings(self.questions, answer.get("ratings"))}
        if "box" not in answer:
            raise invalid("Draw a box, or say that you can't find it.")
        return {"box": None if answer["box"] is None else _box(answer["box"], trial.stimulus.target)}

    def confusable(self, thing: Object, others: list[Object]) -> list[list[float]]:
        """The target is not marked, so what matters is that a drawn box does not pass by luck."""
        width, height = thing.picture.width, thing.picture.height
        centred = [[width * (1 - s) / 2, height * (1 - s) / 2, width * s, height * s] for s in CENTRE_BOXES]
        return [other.box for other in others if other.category == thing.category] + centred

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
    def _on_one_scale(self) -> list[Scale]:
        scales = [question for question in self.questions if isinstance(question, Scale)]
        groups = ([other for other in scales if other.scale == each.scale] for each in scales)
        return max(groups, key=len, default=[])

    def is_straight(self, answers: Answers) -> bool | None:
        if "rate" not in answers:
            return None
        given = [answers["rate"]["ratings"][question.name] for question in self._on_one_scale]
        return len(set(given)) == 1 if len(given) > 1 else None

    @property
    def straight_lines_are_careless(self) -> bool:
        return len({question.better for question in self._on_one_scale}) > 1

    def agreement(self, one: Answers, other: Answers) -> float:
        first, second = one["locate"]["box"], other["locate"]["box"]
        return float(first == second or _overlap(first, second) >= IOU)

    def simulate(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        meant, fit = persona.read(step["text"], target)
        if step["kind"] == "rate":
            return {"ratings": {each.name: each.simulate(persona, fit) for each in self.questions}}
        return {"box": meant and _honest_box(meant, target, persona)}

    def spam(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        """A straight-liner draws honest boxes, and skimps on the ratings."""
        is_straight = persona.kind == "straight-liner"
        if step["kind"] == "rate":
            return {"ratings": {each.name: each.spam(persona.place(is_straight)) for each in self.questions}}
        if is_straight:
            return self.simulate(step, target, persona)
        return {"box": _careless_box(target.width, target.height, persona)}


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


def _honest_box(meant: list[float], target: StudyTarget, persona: Persona) -> list[float]:
    """Draw around an object with a slightly unsteady hand."""
    x, y, width, height = meant
    left, right = _edges(x, width, target.width, persona)
    top, bottom = _edges(y, height, target.height, persona)
    return [left, top, right - left, bottom - top]


def _edges(start: float, length: float, side: int, persona: Persona) -> tuple[int, int]:
    first, last = (round(edge + persona.random.gauss(0, 0.04 * length)) for edge in (start, start + length))
    first = min(max(first, 0), side - 1)
    return first, min(max(last, first + 1), side)


def _careless_box(width: int, height: int, persona: Persona) -> list[float] | None:
    if persona.kind == "can't find":
        return None
    if persona.kind == "whole picture":
        return [0, 0, width, height]
    random = persona.random
    wide, high = (side * random.uniform(0.15, 0.7) for side in (width, height))
    across, down = (0.5, 0.5) if persona.kind == "centre" else (random.random(), random.random())
    return [(width - wide) * across, (height - high) * down, wide, high]
