"""What the `study` and `game` commands share."""

import json
import re
from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from evalsite.cli.commands import ActionCommand
from evalsite.errors import InputError


class LifecycleCommand(ActionCommand):
    listings: tuple[str, ...]
    """The actions that take `--format`."""

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        actions["create"].add_argument("file", type=Path)
        for name in actions.keys() - {"create"}:
            actions[name].add_argument("name")
        actions["open"].add_argument("--reopen", action="store_true", help="even if it has been closed")
        for name in self.listings:
            actions[name].add_argument("--format", choices=["text", "json"], default="text")

    def create(self, file: Path, **_: Any) -> str:
        try:
            name, needs, notes = self.draft(file)
        except InputError as error:
            raise InputError(" ".join([f"{file}: {error}", *_offer(file, [str(error)])])) from error
        notes = notes + _offer(file, notes)
        lines = [f"{count:>8,} {what}" for count, what in needs if count]
        return "\n".join([f"Created the draft {name!r}. It needs:", *lines, *(f"Note: {n}" for n in notes)])

    def draft(self, file: Path) -> tuple[str, list[tuple[int, str]], list[str]]:
        """Store the file as a draft. Returns its name, how many of each thing it needs, and notes."""
        raise NotImplementedError


def _offer(file: Path, said: list[str]) -> list[str]:
    if not any(re.search(r"\b(has|have) no picture", each) for each in said):
        return []
    return [f"If the pictures are COCO's, `refstudy fetch_pictures {file}` downloads just those it needs."]


def status_text(format: str, link: str | None, facts: dict[str, Any], summary: Callable[[], str]) -> str:
    if format == "json":
        return json.dumps(facts | {"link": link}, indent=2)
    return summary() + (f"\nJoin link: {link}" if link else "")
