"""Experiment files on the sample dataset, and the command that runs them."""

import io
import json

import pytest
import tomli_w
from django.core.management import call_command

from evalsite.errors import InputError

TINY = {"arch": "lstm", "features": "geometry", "width": 8, "epochs": 1}
RULE = {"speaker": "type-only"}
STUDY = {"name": "pilot", "task": "locate", "systems": ["rule", "human"], "targets": 2}


def table(name, system="rule"):
    return {"name": name, "kind": "empty-texts", "system": system}


def text(**keys):
    usual = {"name": "x", "datasets": [{"name": "blocks", "splits": ["testA"]}], "systems": {"rule": RULE}}
    return tomli_w.dumps(usual | keys)


def command(*words):
    return call_command(*map(str, words), stdout=io.StringIO())


class Runs:
    """Runs a file of the given keys into one folder."""

    def __init__(self, folder):
        self.file, self.out = folder / "x.toml", folder / "out"

    def __call__(self, *words, **keys):
        self.file.write_text(text(**keys))
        return json.loads(
            command("experiment", "run", self.file, "--out", self.out, "--format", "json", *words)
        )

    def refusal(self, *words, **keys):
        with pytest.raises(InputError) as caught:
            self(*words, **keys)
        return str(caught.value)

    def tables(self):
        return sorted(path.stem for path in self.out.glob("tables/*.tex"))


def prepare(tmp_path, monkeypatch):
    from evalsite.experiments.outputs import TABLES
    from tests.crowd import import_blocks

    import_blocks(tmp_path, 12, ("train", "val", "testA", "testB"))
    monkeypatch.setitem(TABLES, "empty-texts", "tests.toys.empty_texts.EmptyTexts")
    monkeypatch.setattr("analysis.formats.FORMATS", ("tex",))
    return Runs(tmp_path)
