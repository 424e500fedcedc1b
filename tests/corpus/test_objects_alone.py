import pytest
from django.core.management import call_command

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import dataset_summary, dataset_warnings
from evalsite.corpus.models import Dataset, Object
from evalsite.errors import InputError
from tests.corpus.editing import instances_of
from tests.samples import write_outputs


@pytest.fixture
def bare(folder):
    (folder / "refs(unc).p").unlink()
    return folder


@pytest.mark.parametrize("inside", ["", "instances.json"])
def test_objects_and_pictures_are_stored_without_targets(bare, inside):
    result = import_dataset("bare", bare / inside)
    assert (result.pictures_added, Object.objects.count(), result.dataset.targets.count()) == (6, 12, 0)
    assert "6 pictures, 12 objects.\nIt has no expressions yet" in dataset_summary(result)
    assert not dataset_warnings(result)


def test_pictures_are_found_in_cocos_own_layout(bare, images, tmp_path):
    (tmp_path / "coco" / "annotations").mkdir(parents=True)
    images.rename(tmp_path / "coco" / "val2017")
    file = (bare / "instances.json").rename(tmp_path / "coco" / "annotations" / "instances_val2017.json")
    assert import_dataset("bare", file).pictures_added == 6
    with pytest.raises(InputError, match=r"Did you mean .*instances_val2017\.json"):
        import_dataset("other", tmp_path / "coco")


def test_a_scheme_or_a_file_without_objects_is_refused(bare):
    with pytest.raises(InputError, match=r"needs a folder that holds refs\(unc\)\.p"):
        import_dataset("bare", bare, scheme="unc")
    with instances_of(bare) as instances:
        instances["annotations"].clear()
    with pytest.raises(InputError, match="no objects"):
        import_dataset("bare", bare)
    assert not Dataset.objects.exists()


@pytest.mark.parametrize(
    "command",
    [
        "score bare ours --split val",
        "train bare m --arch lstm --features geometry",
        "generate bare m --split val --system s --decoder greedy",
        "import_outputs bare ours outputs.json",
        "study create study.toml",
    ],
)
def test_whatever_needs_expressions_says_that_there_are_none(bare, command, tmp_path, monkeypatch):
    import_dataset("bare", bare)
    monkeypatch.chdir(tmp_path)
    write_outputs(tmp_path / "outputs.json", [(0, "red")])
    (tmp_path / "study.toml").write_text(
        'name = "s"\ntask = "locate"\ndataset = "bare"\nsplits = ["val"]\nsystems = ["human"]'
    )
    with pytest.raises(InputError, match="no expressions yet"):
        call_command(*command.split())
