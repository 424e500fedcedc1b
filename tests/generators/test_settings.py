import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.scores.reward import REWARDS
from generators.errors import GeneratorError
from generators.settings import Settings, resolve, reward_weights

ARCHS = ("lstm", "lstm-att", "transformer")


def picked(settings, names):
    return tuple(getattr(settings, name) for name in names.split())


@pytest.mark.parametrize("arch", ARCHS[:2])
def test_the_papers_lstms_have_the_settings_of_section_6_2(arch):
    settings = resolve({"preset": "paper", "arch": arch}, targets=42404)
    assert picked(settings, "features grid location") == ("resnet152", 14, False)
    assert picked(settings, "width batch_size learning_rate decay warmup") == (512, 128, 5e-4, 0.8, 0)
    tuned = resolve({"objective": "multi-sample"}, targets=42404, start=settings)
    assert picked(tuned, "arch learning_rate decay samples") == (arch, 5e-5, 1, 5)


def test_the_papers_transformer_has_the_settings_of_section_6_2():
    settings = resolve({"preset": "paper", "arch": "transformer"}, targets=42404)
    assert picked(settings, "layers width heads dropout") == (3, 512, 8, 0.1)
    assert picked(settings, "batch_size learning_rate decay warmup") == (10, 5e-4, 0.8, 20000)
    tuned = resolve({"objective": "scst"}, targets=42404, start=settings)
    assert picked(tuned, "learning_rate decay warmup samples dropout") == (1e-5, 1, 0, 1, 0)


@given(
    st.sampled_from(ARCHS),
    st.sampled_from(["small", "paper"]),
    st.sampled_from(["resnet18", "geometry", "pixels"]),
    st.integers(0, 10**6),
    st.integers(0, 10**6),
)
def test_every_preset_resolves_survives_json_and_can_be_fine_tuned(arch, preset, features, targets, others):
    settings = resolve({"arch": arch, "preset": preset, "features": features, "width": None}, targets=targets)
    assert Settings.model_validate_json(settings.model_dump_json()) == settings
    tuned = resolve({"objective": "scst"}, targets=others, start=settings)
    assert picked(tuned, "arch features width preset") == picked(settings, "arch features width preset")


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"arch": "gru"}, "--arch gru: it should be 'lstm'"),
        ({"batch_size": 0}, "--batch-size 0"),
        ({"learning_rate": float("nan")}, "--learning-rate nan"),
        ({"colour": 1}, "no setting --colour"),
        ({"arch": "transformer", "width": 30}, "must divide"),
        ({"features": "geometry", "weights": "a.pth"}, "--weights is for a ResNet"),
        ({"features": "pixels", "location": False}, "always include the location"),
        ({"objective": "scst"}, "fine-tunes a model"),
        ({"objective": "multi-sample", "samples": 1}, "2 or more"),
        ({"objective": "scst", "dropout": 0.1}, "--dropout must be 0"),
        ({"reward": "bleu1"}, "--reward needs --objective"),
        *(({"reward": text}, "give cider") for text in ("", "rouge", "cider+", "0*cider", "-1*cider")),
    ],
)
def test_what_is_invalid_is_named(chosen, message):
    with pytest.raises(GeneratorError, match=message):
        resolve(chosen, targets=100)


def test_fine_tuning_cannot_reshape_the_network():
    with pytest.raises(GeneratorError, match=r"has --width 24.* to 48"):
        resolve({"width": 48}, targets=100, start=resolve({"width": 24}, targets=100))


def test_a_reward_is_a_weighted_sum_of_those_that_can_be_scored():
    assert reward_weights("CIDEr + 0.5*bleu1+.25 * cider") == {"cider": 1.25, "bleu1": 0.5}
    assert tuple(reward_weights("+".join(REWARDS))) == REWARDS


def test_settings_and_history_can_be_read_without_torch():
    program = "import sys, generators.settings, generators.history; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
