"""What the command says of itself."""

import argparse
import os
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command, get_commands, load_command_class

from analysis import __version__
from evalsite.cli.usage import COMMANDS
from evalsite.config import extras
from tests.installation import MANAGE, Installation


def test_help_lists_every_command_and_no_other():
    listed = {name for group in COMMANDS.values() for name in group}
    ours = {name for name, app in get_commands().items() if app.startswith("evalsite")}
    assert listed == ours - {"analyze"} | {"check"}


def test_help_and_version_speak_of_refstudy_and_store_nothing(tmp_path):
    with Installation(tmp_path / "home") as site:
        assert site.run("--version").stdout == f"Refstudy {__version__}\n"
        assert "import_dataset" in site.run("help").stdout
        assert not site.home.exists()
        options = site.run("help", "report").stdout
    assert "--quorum" in options
    assert "--pythonpath" not in options


ASKING_FOR_HELP = """
import contextlib, sys
from evalsite.cli.main import main
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    with contextlib.suppress(SystemExit):
        main()
"""


def test_help_in_any_form_and_mistaken_options_write_nothing(tmp_path):
    lines = [f"{name} --help" for group in COMMANDS.values() for name in group]
    lines += ["help score", "study open -h", "score --he", "job --version", "study help", "trian"]
    variables = {
        key: value for key, value in os.environ.items() if not key.startswith(("REFSTUDY", "DJANGO"))
    }
    variables["PYTHONPATH"] = str(Path(MANAGE).parent)
    command = [sys.executable, "-c", ASKING_FOR_HELP, *lines]
    printed = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)
    assert printed.count("usage: refstudy") == len(lines) - 3
    assert list(tmp_path.iterdir()) == []


def test_a_users_own_analysis_script_does_not_stop_the_processes_beside_the_site(tmp_path):
    (tmp_path / "analysis.py").write_text("raise SystemExit(3)")
    assert b"Refstudy" in subprocess.check_output([sys.executable, "-m", "evalsite", "version"], cwd=tmp_path)


def test_the_advice_on_an_extra_names_what_the_project_declares(monkeypatch):
    declared = tomllib.loads(MANAGE.with_name("pyproject.toml").read_text())["project"]
    assert extras.EXTRAS.items() <= declared["optional-dependencies"].items()
    monkeypatch.setattr(sys, "executable", "/my lab/bin/python")
    assert extras.install_command("postgres") == "'/my lab/bin/python' -m pip install 'psycopg[binary]>=3.2'"
    assert " 'torch>=2.6' " in extras.install_command("transformers")
    assert "refstudy" not in extras.install_command("transformers")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert extras.install_command("s3").startswith("uv pip install --python '/my lab/bin/python' 'django-")


def parsers():
    for name in sorted(name for name, app in get_commands().items() if app.startswith("evalsite")):
        parser = load_command_class(get_commands()[name], name).create_parser("refstudy", name)
        yield parser
        for action in parser._actions:
            yield from action.choices.values() if isinstance(action, argparse._SubParsersAction) else ()


def test_in_every_command_a_repeated_option_is_used_in_full_or_refused():
    outcomes = Counter()
    for parser in parsers():
        for action in parser._actions:
            if action.option_strings and action.nargs != 0:
                namespace, (first, second) = argparse.Namespace(), [["x"], ["y"]] if action.nargs else "xy"
                action(parser, namespace, first)
                try:
                    action(parser, namespace, second)
                except argparse.ArgumentError:
                    outcomes["refused"] += 1
                else:
                    outcomes["used"] += 1
                    assert getattr(namespace, action.dest) == ["x", "y"], (parser.prog, action.dest)
    assert outcomes["refused"] > 100
    assert outcomes["used"] >= 6


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score d s --split testA --split testB", "--split: given twice, as testA and as testB"),
        ("generate d m --split a --system s --decoder greedy --decoder beam", "--decoder: given twice"),
        ("train d m --location --no-location", "given twice, as True and as False"),
        ("study exclude s w0001 --reason a --reason b", "--reason: given twice"),
    ],
)
def test_a_repeat_is_refused_by_name_before_anything_runs(words, message):
    with pytest.raises(CommandError, match=message):
        call_command(*words.split())
