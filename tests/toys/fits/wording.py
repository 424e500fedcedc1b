from analysis.writeup.task import Criterion, TaskWording


class Wording(TaskWording):
    def procedure(self, person):
        return [f"A {person} saw the marked target and one description, and said whether it fits."]

    def criteria(self):
        scoring = "Fit is the share of judgments that answer yes."
        return [Criterion("Fit", scoring, "fits", self.design["question"], ("No", "Yes"))]
