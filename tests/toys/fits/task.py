"""A toy task: the worker sees the marked target and one description, and says whether it fits."""

from typing import ClassVar, Literal

from evalsite.crowd.design import Label, Preset, Text
from evalsite.studies.questions.scale.question import Scale
from evalsite.studies.tasks.base import Task


class Fits(Task):
    task: Literal["fits"]
    title: Text = "Does it fit?"
    instructions: Text = "Say whether each description fits the marked object."
    question: Text = "Does it describe the marked object?"

    preset = Preset("Yes or no", "Workers say whether a description fits the marked object.")
    labels = {"Questions": {"question": Label("Question", "Answered Yes or No.")}}
    spammers = ("random", "always yes")
    own_types: ClassVar = ("scale",)
    steps: ClassVar = ("fits",)
    true_counts: ClassVar = [0, 1]
    enough_checks: ClassVar = 18

    @property
    def asked(self):
        return Scale(name="fits", text=self.question, scale="yes-no")

    def show(self, kind, trial, answers):
        stimulus = trial.stimulus
        return {"text": stimulus.texts[0], "target": stimulus.target.box, "question": self.asked.for_worker()}

    def accept(self, kind, trial, answer):
        return {"fits": bool(self.asked.accept(answer.get("fits")))}

    def marks(self, stimulus, answers):
        return [answers["fits"]["fits"] == stimulus.truth[0]]

    def feedback(self, stimulus, answers):
        [passed] = self.marks(stimulus, answers)
        message = f"It was written about {'the marked' if stimulus.truth[0] else 'another'} object."
        return {
            "text": stimulus.texts[0],
            "target": stimulus.target.box,
            "passed": passed,
            "message": message,
        }

    def agreement(self, one, other):
        return float(one == other)

    def simulate(self, step, target, persona):
        return {"fits": int(persona.singles_out(step["text"], target))}

    def spam(self, step, target, persona):
        return {"fits": 1 if persona.kind == "always yes" else persona.random.randrange(2)}
