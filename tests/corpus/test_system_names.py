"""Sweeps and patterns, wherever several systems are named or shown."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import store_outputs
from evalsite.corpus.system_names import expand_systems
from evalsite.crowd import lifecycle
from evalsite.crowd.subjects import find
from evalsite.errors import InputError

SWEEP = ["base top-k:k=2", "base greedy"]


def add(name, decoder=""):
    sets = {str(ref): [f"the block of {name}"] for ref in range(24)}
    store_outputs(Dataset.objects.get(), name, sets, origin={"decoder": decoder} if decoder else {})


@pytest.fixture(autouse=True)
def dataset(blocks):
    for name in SWEEP:
        add(name, name.split()[1])
    add("base two")
    return Dataset.objects.get()


def test_a_sweep_or_a_pattern_stands_for_its_systems_and_an_exact_name_wins(dataset):
    assert expand_systems(dataset, ["human", "base", "base greedy"]) == ["human", *SWEEP]
    assert expand_systems(dataset, ["*a*"]) == ["alpha", "beta", *SWEEP, "base two"]
    add("base")
    add("b*")
    assert expand_systems(dataset, ["base", "b*"]) == ["base", "b*"]
    with pytest.raises(InputError, match=r"No system of blocks matches 'Base \*'"):
        expand_systems(dataset, ["Base *"])


@pytest.mark.parametrize(("noun", "task"), [("study", "locate"), ("game", "game")])
def test_a_stored_design_holds_the_names(researcher, tmp_path, noun, task):
    text = f'name="s"\ntask="{task}"\ndataset="blocks"\nsplits=["testA"]\ntargets=2\nsystems=["base", "al*"]'
    form = researcher.post("/new/", {"file": SimpleUploadedFile("s.toml", text.encode())}).context["form"]
    assert form["systems"].value() == [*SWEEP, "alpha"]
    (tmp_path / "s.toml").write_text(text)
    call_command(noun, "create", str(tmp_path / "s.toml"))
    add("also")
    lifecycle.open_subject("s")
    assert find("s").design["systems"] == [*SWEEP, "alpha"]


def test_score_and_analyse_take_a_sweep():
    scored = call_command("score", "blocks", "base", "--split=testA", "--no-meteor", "--format=json")
    assert list(json.loads(scored)["systems"]) == SWEEP
    analysed = call_command("analyse", "blocks", "base", "--format=json")
    assert [name in analysed for name in (*SWEEP, "base two")] == [True, True, False]


def test_browse_folds_a_sweep_and_shows_the_chosen_systems_and_whatever_is_found(analyst, dataset):
    def shown(**query):
        card = analyst.get(f"/datasets/{dataset.pk}/browse/", query).context["targets"][0]
        return [name for name, _ in card["said"]], [label for label, *_ in card["sweeps"]]

    assert shown() == (["human", "alpha", "base two", "beta"], ["base (sweep of 2)"])
    assert shown(show="beta") == (["human", "beta"], [])
    assert shown(chosen=1, text="two") == (["human", "base two"], [])
    assert shown(chosen=1, system="base greedy") == (["human", "base greedy"], [])
    for number in range(5):
        add(f"more {number}")
    assert shown()[0] == ["human", "alpha", "base two", "beta", "more 0", "more 1"]
