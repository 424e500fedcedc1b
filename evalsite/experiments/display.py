"""Showing an experiment's progress on standard error."""

import sys
import time
from contextlib import suppress

from django.db import Error
from tqdm import tqdm

from analysis.messages import Message
from evalsite.experiments.progress import Progress
from evalsite.plurals import counted
from generators.observer import Observer

LOOK_SECONDS, LINE_SECONDS = 1, 30
MOST_NAMED = 5


class Display(Observer):
    """Prints a line for each step that ends. A terminal also has a bar, and a file a line now and then."""

    def __init__(self, now: Progress) -> None:
        self.now, self.looked, self.printed = now, time.monotonic(), time.monotonic()
        self.ended = {step for step in now.steps if step.stored}
        self.bar = tqdm(total=len(now.steps), leave=False, disable=None, bar_format="{bar:12} {desc}")

    def progress(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self.looked >= LOOK_SECONDS:
            with suppress(Error):  # The job that is being shown outlasts a restart of the database.
                self.look()

    def look(self) -> None:
        self.now, self.looked = self.now.refreshed(), time.monotonic()
        for step in self.now.steps:
            if step.job and step.job.ended and step not in self.ended:
                self.ended.add(step)
                said = step.status if step.state == "done" else f"{step.title}: {step.state}. {step.status}"
                self.say(f"[{len(self.ended)}/{len(self.now.steps)}] {said}")
        if not self.bar.disable:
            self.bar.n = self.now.counts["done"]
            self.bar.set_description_str(self._line())
        elif time.monotonic() - self.printed >= LINE_SECONDS:
            self.say(self._line())

    def _line(self) -> str:
        running = [f"{step.title}: {step.status}" for step in self.now.steps if step.state == "running"]
        return ". ".join([summary_of(self.now), *running[:2]])

    def say(self, line: str) -> None:
        tqdm.write(line, sys.stderr)
        self.printed = time.monotonic()


def summary_of(now: Progress) -> str:
    others = [f"{count:,} {state}" for state, count in now.counts.items() if count and state != "done"]
    done = f"{now.counts['done']:,} of {counted(len(now.steps), 'step')} done"
    return ", ".join(filter(None, [done, *others, now.time_left]))


def failure_of(now: Progress) -> str:
    """Say why the steps that are not done did not finish."""
    stopped = [step for step in now.steps if step.job and step.job.stranded and not step.stored]
    stopped.sort(key=lambda step: step.state != "failed")
    lines = [Message(f"{step.title}: ", step.status) for step in stopped[:MOST_NAMED]]
    first = f"The experiment {now.experiment} did not finish: {summary_of(now)}."
    return Message("\n").join(
        [first, *lines, "The same command tries again, and repeats nothing that is done."]
    )
