"""The ready files: that they are valid, follow the datasets, and copy the papers."""

import io
import re
from itertools import product

import pytest
from django.core.management import call_command

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Dataset, Picture, Reference
from evalsite.errors import InputError
from evalsite.experiments import files, recipes
from evalsite.experiments.outputs.names import file_word
from evalsite.experiments.recipes import RECIPES, SIZES, recipe_text
from generators.decoders import TABLE_8
from tests import samples

SPLITS = ("train", "val", "testA", "testB")
AWKWARD = 'my "set" \\ {{ size }} # \xe9\U0001f600'


def imported(name, folder, pictures=8, splits=SPLITS):
    import_dataset(name, samples.write_unc(folder, pictures, splits))


def spec_of(paper="panagiaris", names=("refcoco", "refcoco+"), size="small"):
    return files.parse(recipe_text(paper, names, size))


@pytest.mark.parametrize("meteor", [True, False])
def test_every_file_is_valid_before_the_datasets_are_imported(db, monkeypatch, meteor):
    monkeypatch.setattr(recipes, "_has_meteor", lambda: meteor)
    for paper, size in product(RECIPES, SIZES):
        spec = spec_of(paper, size=size)
        assert spec.name == f"{paper}-{size}"
        assert ("rehearsal" in spec.warning) == (size == "tiny")
        assert ("lstm-meteor" in spec.models) == (meteor and paper == "panagiaris" and size != "tiny")
        for output in spec.outputs:
            output.check(spec)


def test_the_paper_size_has_the_published_settings(db):
    spec = spec_of(size="paper")
    trained = [keys.settings for keys in spec.models.values() if not keys.start]
    assert {(each["preset"], each["features"]) for each in trained} == {("paper", "resnet152")}
    assert not any("epochs" in keys.settings for keys in spec.models.values())
    studies = {each["task"]: each for each in spec.studies}
    assert (studies["locate"]["targets"], studies["rate-set"]["targets"]) == (60, 25)
    rated = [each.decoder for key in studies["rate-set"]["systems"] for each in spec.stored_systems(key)]
    assert rated == list(map(str, TABLE_8))
    assert spec_of("kazemzadeh", size="paper").systems["voa"].n == 100


def test_the_objectives_need_three_models(db):
    spec = spec_of()
    (table,) = (each for each in spec.tables if each.name == "objectives")
    assert [spec.systems[key].model for key in table.needs().systems] == ["att", "att-scst", "att-multi"]
    assert sum(len(row.against) for row in table.rows) == 3


def test_published_rows_that_the_paper_repeats_agree_but_for_its_one_contradiction(db):
    cells = {}
    for table in spec_of().tables:
        for row in table.published:
            for dataset, split in product(("RefCOCO", "RefCOCO+"), SPLITS[2:]):
                for score, value in row.figures[dataset][split].items():
                    cells.setdefault((row.system or row.label, dataset, split, score), set()).add(value)
    contradicted = {key: values for key, values in cells.items() if len(values) > 1}
    assert contradicted == {("transformer", "RefCOCO", "testA", "bleu1"): {0.586, 0.529}}
    assert cells["transformer-multi", "RefCOCO", "testB", "cider"] == {1.732}


def test_any_name_is_quoted_and_the_studies_fit_the_pictures(db, tmp_path):
    imported(AWKWARD, tmp_path)
    for paper in RECIPES:
        spec = spec_of(paper, [AWKWARD, AWKWARD], "tiny")
        assert [(d.name, d.splits, d.published_as) for d in spec.datasets] == [
            (AWKWARD, ["testA", "testB"], None)
        ]
        assert {(each["dataset"], each["targets"]) for each in spec.studies} == {(AWKWARD, 2)}


def test_a_dataset_that_is_not_imported_gets_refcocos_splits_and_a_warning(db, tmp_path):
    imported("Scenes", tmp_path, splits=("train", "val", "test"))
    out, err = io.StringIO(), io.StringIO()
    call_command("experiment", "new", "panagiaris", "--dataset", "scenes", AWKWARD, stdout=out, stderr=err)
    assert [(d.name, d.splits, d.published_as) for d in files.parse(out.getvalue()).datasets] == [
        (name, ["testA", "testB"], None) for name in ("scenes", AWKWARD)
    ]
    close, far = err.getvalue().splitlines()
    assert close.startswith("'scenes' is not imported yet")
    assert close.endswith("Did you mean 'Scenes'?")
    assert far.endswith("RefCOCO's splits: train, val, testA, testB.")
    assert f"# {close}\n# {far}\n" in out.getvalue()
    assert "not imported" not in recipe_text("panagiaris", ["Scenes"], "small")


def test_without_pictures_there_are_studies_but_no_examples(db, tmp_path):
    imported("bare", tmp_path)
    Picture.objects.update(file="")
    spec = spec_of(names=["bare"])
    assert [each["targets"] for each in spec.studies] == [2, 2]
    assert "examples" not in {each.kind for each in spec.figures}
    assert "no colour" in spec_of("kazemzadeh", ["bare"]).warning


def test_a_published_dataset_is_known_by_its_content_and_its_twin_is_only_mentioned(db, tmp_path):
    for name in ("refcoco", "mine"):
        imported(name, tmp_path / name, pictures=52)
    Dataset.objects.update(scheme="unc")
    Reference.objects.filter(target__dataset__name="mine", text="red block").update(text="left block")
    assert spec_of(names=["mine"]).datasets[0].published_as is None
    Reference.objects.filter(target__dataset__name="mine", text="blue block").update(text="right block")
    assert [each.published_as for each in spec_of(names=["mine", "refcoco"]).datasets] == [
        "RefCOCO",
        "RefCOCO+",
    ]
    assert 'also has "refcoco"' in recipe_text("panagiaris", ["mine"], "small")
    assert len(spec_of(names=["mine"]).datasets) == 1


def test_without_a_training_split_only_the_unfitted_speakers_run(db, tmp_path):
    imported("held-out", tmp_path, splits=("val", "test"))
    spec = spec_of("kazemzadeh", ["held-out"])
    assert (spec.datasets[0].splits, list(spec.systems)) == (["test"], ["voa", "type-only"])
    with pytest.raises(InputError, match="held-out has no split train"):
        recipe_text("panagiaris", ["held-out"], "tiny")


@pytest.mark.parametrize(
    ("asked", "error"),
    [
        (("panagiaris", ["a\nb"], "tiny"), "printable characters only"),
        (("panagiaris", [], "tiny"), "at least one dataset"),
        (("head", ["refcoco"], "tiny"), "no paper 'head'"),
        (("panagiaris", ["refcoco"], "huge"), "no size 'huge'"),
    ],
)
def test_what_is_unknown_is_refused(db, asked, error):
    with pytest.raises(InputError, match=error):
        recipe_text(*asked)


def test_like_names_give_different_plain_words():
    words = list(
        map(file_word, ["refcoco", "refcoco+", "refcoco-plus", "RefCOCO", "../a", "\u4e2d", "x" * 99])
    )
    assert len(set(words)) == len(words)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,23}", word) for word in words)
