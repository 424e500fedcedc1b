"""The manual's links lead somewhere, and the commands that it shows exist."""

import argparse
import re
from functools import cache
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_SUFFIXES = {".py", ".html", ".js", ".toml", ".yaml", ".conf", ".service", ""}
NOT_SOURCE = {"docs", "tests", "node_modules", "build", "dist", "refstudy-data"}

BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?![a-z]+:)([^)\s]+)\)")
NAMED_PAGE = re.compile(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?")
COMMAND = re.compile(r"(?:\s|bin/)(?:refstudy|manage\.py) ([a-z][^\n#|&;>`]*)")


def anchors_of(page):
    """As GitHub makes them."""
    anchors = set()
    for heading in re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE):
        anchor = first = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{first}-{repeats}"
        anchors.add(anchor)
    return anchors


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def source_files():
    for top in ROOT.iterdir():
        if not top.name.startswith(".") and top.suffix != ".egg-info" and top.name not in NOT_SOURCE:
            files = top.rglob("*") if top.is_dir() else [top]
            yield from (file for file in files if file.suffix in SOURCE_SUFFIXES and file.is_file())


def commands_in(text):
    blocks = "\n".join(BLOCK.findall(text)).replace("\\\n", " ")
    return COMMAND.findall(blocks) + re.findall(r"`refstudy ([a-z][^`]*)`", BLOCK.sub("", text))


@cache
def parser_of(name):
    return load_command_class(get_commands()[name], name).create_parser("refstudy", name)


def unknown_in(command):
    name, *words = command.split()
    if name not in get_commands():
        return [] if name == "help" else [name]
    parser = parser_of(name)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction) and words and words[0][0] != "-":
            if words[0] not in action.choices:
                return [words[0]]
            parser = action.choices[words[0]]
    flags = re.findall(r"(?<![\w-])--[a-z][\w-]*", command)
    return [flag for flag in flags if flag not in parser._option_string_actions]


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    links = LINK.findall(BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not resolves(link, page)] == []


@each_page
def test_every_command_and_flag_shown_exists(page):
    commands = commands_in(page.read_text("utf-8"))
    assert {command: unknown for command in commands if (unknown := unknown_in(command))} == {}


def test_every_page_that_the_source_names_exists():
    named = [
        (file, link) for file in source_files() for link in NAMED_PAGE.findall(file.read_text("latin-1"))
    ]
    assert named
    assert [(file, link) for file, link in named if not resolves(link, ROOT / "README.md")] == []


def test_the_indexes_lead_to_every_page():
    linked = {
        (index.parent / link.partition("#")[0]).resolve()
        for index in (ROOT / "docs").rglob("README.md")
        for link in LINK.findall(index.read_text("utf-8"))
    }
    assert set(PAGES) - linked <= {ROOT / "README.md", ROOT / "docs" / "README.md"}


def test_a_wrong_command_subcommand_or_flag_is_found():
    text = (
        "```sh\nrefstudy scour x\n.venv/bin/refstudy study shut x\n"
        "refstudy study open x \\\n  --reopen --reason y  # --comment\n```\nOr `refstudy serve --prot 1`."
    )
    assert list(map(unknown_in, commands_in(text))) == [["scour"], ["shut"], ["--reason"], ["--prot"]]
