"""Choosing a home, checking arguments, and wording messages for Python."""

import inspect
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from django.core.management import get_commands, load_command_class

import refstudy
from evalsite.errors import InputError
from evalsite.jobs.models import Job
from evalsite.studies.models import Study
from refstudy.arguments import File, Ids, Names, checked
from refstudy.backend import papers, studies
from refstudy.backend.wording import in_python
from refstudy.homes import settings_for
from refstudy.process import Process

DATABASE = "postgres://nobody@127.0.0.1:1/none"


def test_a_home_is_the_commands_own_or_the_one_named(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert settings_for(None, {})["REFSTUDY_HOME"] == os.path.realpath(os.environ["REFSTUDY_HOME"])
    assert settings_for("other", {})["REFSTUDY_HOME"] == str(tmp_path / "other")
    monkeypatch.delenv("REFSTUDY_HOME")
    assert settings_for(None, {})["REFSTUDY_HOME"] == str(tmp_path / "refstudy-data")
    with pytest.raises(refstudy.Error, match="empty"):
        settings_for("", {})


@pytest.mark.parametrize(("variable", "value"), [("DATABASE_URL", DATABASE), ("REFSTUDY_FILES", "s3://b")])
def test_another_homes_store_is_never_taken_unasked(monkeypatch, tmp_path, variable, value):
    monkeypatch.setenv(variable, value)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    assert settings_for(os.environ["REFSTUDY_HOME"], {})[variable] == value
    with pytest.raises(refstudy.Error, match=f"{variable} is set, but"):
        refstudy.open(tmp_path / "other")
    with pytest.raises(refstudy.Error, match=f"{variable} is set, but"):
        settings_for(None, {"REFSTUDY_HOME": tmp_path / "other"})
    with pytest.raises(refstudy.Error, match=f"{variable} must be text"):
        settings_for(tmp_path / "other", {variable: None})
    assert settings_for(tmp_path / "other", {variable: ""})[variable] == ""


def test_another_django_projects_database_is_never_taken_unasked(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", DATABASE)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "shop.settings")
    with pytest.raises(refstudy.Error, match="Django project"):
        refstudy.open()
    assert settings_for(None, {"DATABASE_URL": DATABASE})["DJANGO_SETTINGS_MODULE"] == "evalsite.settings"


def test_arguments_are_checked_by_name():
    @checked
    def call(systems: Names, out: File = "", n: int = 1, ids: Ids = "ref"):
        return systems, out, n

    assert call("ours", "~", np.int64(3)) == (["ours"], Path.home(), 3)
    assert call(pd.Series(["a", "b"]))[0] == ["a", "b"]
    with pytest.raises(refstudy.Error, match=r"`ids` cannot take 'row'.*'ref' or 'ann'"):
        call("ours", ids="row")
    with pytest.raises(refstudy.Error, match="`systems` cannot take 5"):
        call(["a", 5])
    with pytest.raises(TypeError, match="sytems"):
        call("ours", sytems=1)


@pytest.mark.parametrize("name", ["import_dataset", "import_outputs", "import_scores", "analyse", "examples"])
def test_each_flag_of_a_command_is_a_keyword_of_its_method(name):
    def flags(command):
        actions = command.create_parser("refstudy", name)._actions
        return {each.dest for each in actions if each.option_strings}

    own = flags(load_command_class(get_commands()[name], name)) - flags(
        load_command_class("evalsite", "list")
    )
    assert own
    assert own <= inspect.signature(getattr(refstudy.Project, name)).parameters.keys()


@pytest.mark.parametrize(
    ("printed", "raised"),
    [
        ("Choose another name, or add --replace.", "Choose another name, or add `replace=True`."),
        ("give --boxes xyxy-normalised. Or --id-column.", 'give `boxes="xyxy-normalised"`. Or `id_column`.'),
        ("--from-dataset needs --from too", "`start_dataset` needs `start` too"),
        ("lists (`--words FILE`, or", "lists (`words`, or"),
        (
            "Run `study open --reopen` or `git pull --all`.",
            "Run `refstudy study open --reopen` or `git pull --all`.",
        ),
        ("It's 'the one --left' in /a/--b", "It's 'the one --left' in /a/--b"),
    ],
)
def test_a_message_names_keywords_and_leaves_the_users_text_alone(printed, raised):
    assert in_python(InputError(printed)) == raised


def test_keywords_make_the_same_draft_as_a_file_and_get_its_checks(blocks, tmp_path):
    keys = {"task": "locate", "dataset": "blocks", "splits": ["testA"], "systems": ["alpha", "beta"]}
    (file := tmp_path / "a.toml").write_text(
        "".join(f"{k} = {v!r}\n" for k, v in keys.items()) + "targets = 4"
    )
    studies.create("study", file, {"name": "a"})
    studies.create("study", None, keys | {"name": "b", "targets": 4})
    first, second = (each.design | {"name": ""} for each in Study.objects.all())
    assert first == second
    with pytest.raises(InputError, match=r"a\.toml: Give either detect or targets"):
        studies.create("study", file, {"name": "c", "detect": 5})
    with pytest.raises(InputError, match="did you mean targets"):
        studies.create("study", None, keys | {"name": "c", "target": 4})


@pytest.fixture
def project(blocks, monkeypatch):
    """A project whose figures and experiments are made in this process."""
    monkeypatch.setattr(Process, "call", lambda *_: None)
    opened = refstudy.open()

    def call(function, arguments):
        given = {name: value for name, value in arguments.items() if name != "self"}
        return getattr(papers, function.removeprefix("papers."))(**given)

    opened._process.call = call
    return opened


def test_examples_take_their_options_as_the_command_does(project):
    pair = ["alpha", "beta"]
    named = project.examples("blocks", pair, gap="bleu1")
    assert "with BLEU-1 for both alpha and beta" in named.caption
    assert project.examples("blocks", pair, gap=True, score="bleu1").caption == named.caption
    chosen = project.examples("blocks", pair, targets=pd.Series([7.0, 3.0]))
    assert chosen.data["ref_id"].unique().tolist() == ["7", "3"]
    for keys, cause in (({"targets": []}, "is empty"), ({"targets": [1, 2], "count": 1}, "does not go")):
        with pytest.raises(InputError, match=cause):
            project.examples("blocks", pair, **keys)


def test_an_experiment_is_tried_or_queued_and_lists_its_steps(project, tmp_path):
    (file := tmp_path / "trial.toml").write_text(
        """
        name = "trial"
        datasets = [{ name = "blocks", splits = ["testA"] }]
        systems = { rules = { speaker = "voa" } }
        tables = [{ name = "main", kind = "scores", rows = [{ system = "rules" }] }]
        """
    )
    tried = project.run_experiment(file, dry_run=True)
    assert tried.tables["steps"].data["state"].tolist() == ["missing"] * 2
    assert str(tried).endswith("Nothing was stored or started.")
    assert not Job.objects.exists()
    for _ in range(2):
        queued = project.run_experiment(file, tmp_path / "out", queue=True)
        assert queued.summary["state"] == "queued"
        assert queued.tables["steps"].data["job"].tolist() == sorted(Job.objects.values_list("pk", flat=True))
    assert "0 of 2 steps done" in queued._repr_html_()
    assert not (tmp_path / "out").exists()


def test_a_ready_file_warns_of_a_dataset_that_is_not_imported(project, heard):
    project.new_experiment("kazemzadeh", "block")
    [(kind, message)] = heard
    assert kind == "warning"
    assert "Did you mean 'blocks'?" in message
