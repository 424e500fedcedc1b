import io

import pytest
from django.core.management import call_command

from evalsite.corpus.models import Dataset, System
from evalsite.corpus.outputs import export_outputs, store_outputs
from evalsite.errors import InputError
from evalsite.jobs.examples import examples_of
from evalsite.jobs.models import TrainedModel
from generators.rules.speakers import describe, make_speaker
from tests.samples import colour_of

pytestmark = pytest.mark.django_db(transaction=True)


def generate(name, *words, system="rules"):
    dataset = Dataset.objects.get().name
    call_command(
        "generate", dataset, name, "--split", "testA", "--system", system, *words, stdout=io.StringIO()
    )
    return export_outputs(dataset, system)


def test_a_fitted_speaker_learns_to_say_the_colour_and_records_its_origin(blocks, capsys):
    rows = generate("voa-fitted", "--fit-split", "testA", "--seed", "7")
    assert [row["sent"] for row in rows] == [f"the {colour_of(ref)} block" for ref in range(24)]
    origin = System.objects.get(name="rules").origin
    assert (origin["speaker"], origin["fit_split"], origin["seed"]) == ("voa-fitted", "testA", 7)
    assert "which it describes" in capsys.readouterr().err


def test_text_depends_on_seed_and_target_but_not_on_order(blocks):
    assert (
        generate("voa", "--n", "5")
        == generate("voa", "--n", "5")
        != generate("voa", "--n", "5", "--seed", "2", system="b")
    )
    speaker, examples = make_speaker("voa"), examples_of(Dataset.objects.get(), "testA")
    forwards = [describe(speaker, each, n=9) for each in examples]
    assert forwards[::-1] == [describe(speaker, each, n=9) for each in reversed(examples)]


def test_a_generated_system_takes_no_other_text_unless_replaced(blocks):
    generate("voa")
    with pytest.raises(InputError, match="has another speaker"):
        generate("type-only")
    assert {row["sent"] for row in generate("type-only", "--replace")} == {"the block"}
    with pytest.raises(InputError, match="generated here"):
        store_outputs(Dataset.objects.get(), "rules", {"0": ["mine"]}, replace=True)


def test_bad_requests_are_explained_and_store_nothing(blocks):
    for words, message in [
        (["voa", "--decoder", "greedy"], "takes no --decoder"),
        (["voa", "--sweep"], "takes no --decoder or --sweep"),
        (["voa", "--n", "0"], "--n must be"),
        (["voa", "--fit-split", "testA"], "not fitted"),
        (["voa-fitted"], "no split 'train'.*--fit-split"),
        (["base"], "no model 'base'"),
        (["voa-fited"], "Did you mean the rule-based speaker voa-fitted"),
    ]:
        with pytest.raises(InputError, match=message):
            generate(*words)
    assert not System.objects.filter(name="rules").exists()


def test_a_trained_model_of_the_same_name_wins(blocks):
    TrainedModel.objects.create(dataset=Dataset.objects.get(), name="voa", settings={})
    with pytest.raises(InputError, match="not models"):
        generate("voa", "--fit-split", "testA")
