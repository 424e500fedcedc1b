from evalsite.jobs.listeners.base import Listener
from generators.queries import Choice


class Leftmost(Listener):
    description = "a rule that knows the word left"

    def listen(self, queries, device, observer):
        for query in queries:
            lefts = [thing.box[0] for thing in query.things]
            yield Choice(lefts.index(min(lefts) if "left" in query.text.split() else max(lefts)))
