"""A toy speaker, which says on which side of the picture the target is."""

from analysis.messages import Option
from evalsite.errors import InputError
from evalsite.jobs.speakers.base import Parameter, Speaker
from generators.examples import Spoken


class Pointer(Speaker):
    title = "left or right"
    parameters = {"first_word": Parameter("First word", "By default, the.")}

    def origin(self, request):
        if " " in (request.options["first_word"] or ""):
            raise InputError(Option("first_word"), " must be one word.")
        return super().origin(request)

    def speak(self, examples, request, observer):
        word, sets = request.options["first_word"] or "the", {}
        for done, example in enumerate(examples, start=1):
            x, _, width, _ = example.target.box
            side = "left" if x + width / 2 < example.width / 2 else "right"
            sets[example.id] = [f"{word} {side} {example.target.category}"] * request.n
            observer.progress("Pointing", done, len(examples))
        return Spoken([sets])
