"""The actions that the `study` and `game` commands share."""

import json
from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic

from evalsite.cli.commands import ActionCommand
from evalsite.crowd import exclusions, lifecycle
from evalsite.crowd.design_file import read_keys
from evalsite.crowd.drafts import create_draft
from evalsite.crowd.kind import Kind, S
from evalsite.crowd.status import status_of
from evalsite.crowd.subjects import find
from evalsite.errors import InputError


class LifecycleCommand(ActionCommand, Generic[S]):
    kind: Kind[S, Any, Any]
    listings: tuple[str, ...]
    """The actions that take `--format`."""
    excluded: str
    """What is said after "w0007 is excluded", with a place for the count."""
    reinstated: str
    places: str

    def summary(self, subject: S) -> list[str]:
        """Say how far an opened study or game has got, in lines."""
        raise NotImplementedError

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        actions["create"].add_argument("file", type=Path)
        for name in actions.keys() - {"create"}:
            actions[name].add_argument("name")
        actions["open"].add_argument("--reopen", action="store_true", help="even if it has been closed")
        unread = "even if texts have changed since the draft was reviewed in the console"
        actions["open"].add_argument("--skip-review", action="store_true", help=unread)
        for name in self.listings:
            actions[name].add_argument("--format", choices=["text", "json"], default="text")
        noun, member = self.kind.model.noun, self.kind.model.member_noun
        for name in ("exclude", "reinstate"):
            listed = f"as `{noun} {member}s` lists them, such as w0007"
            actions[name].add_argument("member", metavar=member, help=listed)
        actions["exclude"].add_argument("--reason", required=True)

    def find(self, name: str) -> S:
        return find(name, self.kind.model)

    def create(self, file: Path, **_: Any) -> str:
        try:
            return str(create_draft(self.kind, read_keys(file), file))
        except InputError as error:
            raise InputError(f"{file}: {error}") from error

    def open(self, name: str, reopen: bool, skip_review: bool, **_: Any) -> str:
        subject = lifecycle.open_subject(self.find(name).name, reopen=reopen, skip_review=skip_review)
        where = f"While `serve` is running, {subject.member_noun}s join at:"
        return f"{self._state(name)}\n{where}\n{subject.join_link}"

    def pause(self, name: str, **_: Any) -> str:
        lifecycle.pause_subject(self.find(name).name)
        return self._state(name)

    def close(self, name: str, **_: Any) -> str:
        lifecycle.close_subject(self.find(name).name)
        return self._state(name)

    def status(self, name: str, format: str, **_: Any) -> str:
        subject = self.find(name)
        if problem := self.kind.decide(subject):
            self.stderr.write(problem)
        if format == "json":
            return json.dumps(status_of(subject), indent=2)
        is_open = subject.state == subject.State.OPEN
        return self._state(name) + (f"\nJoin link: {subject.join_link}" if is_open else "")

    def exclude(self, name: str, member: str, reason: str, **_: Any) -> str:
        subject = self.find(name)
        said = self.excluded.format(exclusions.exclude_member(name, member, reason))
        if exclusions.reopening_refills(subject, member):
            said += f" `{subject.noun} open --reopen` refills the {self.places}."
        return f"{member} is excluded{said}\n{self._state(name)}"

    def reinstate(self, name: str, member: str, **_: Any) -> str:
        said = self.reinstated.format(exclusions.reinstate_member(self.find(name).name, member))
        return f"{member} is reinstated{said}\n{self._state(name)}"

    def _state(self, name: str) -> str:
        subject = self.find(name)
        if subject.state == subject.State.DRAFT:
            return f"The {subject.noun} {name!r} is a draft."
        state = f"The {subject.noun} {name!r} is {subject.state}{' (SIMULATED workers)' * subject.simulated}."
        return "\n".join([state, *self.summary(subject)])
