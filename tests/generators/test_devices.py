import pytest
import torch

from generators.devices import Room, choose_device
from generators.errors import GeneratorError
from generators.history import read_history
from generators.models.lstm import LstmSpeaker
from tests.generators.world import Listener, examples, fit, said, tiny


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_prefers_cuda_then_mps(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device("auto").type == expected


def test_a_missing_device_is_named():
    with pytest.raises(GeneratorError, match=r"no device 'cuda:99'.*cpu"):
        choose_device("cuda:99")


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (torch.OutOfMemoryError(), GeneratorError),
        (RuntimeError("MPS backend out of memory"), GeneratorError),
        (RuntimeError("shapes differ"), RuntimeError),
    ],
)
def test_halving_ends_at_one_target_and_hides_no_other_fault(error, expected):
    def work(size):
        raise error

    with pytest.raises(expected):
        Room(8, Listener()).fit(work)


def test_running_out_of_memory_changes_neither_what_is_learnt_nor_what_is_said(tmp_path, monkeypatch):
    settings, targets = tiny(dropout=0), examples(11, seed=2)
    fit(tmp_path / "roomy", settings)
    expected = said(tmp_path / "roomy", targets, "sample", 3)
    encode = LstmSpeaker.encode

    def cramped(self, features):
        if len(features.target) > 3:
            raise torch.OutOfMemoryError
        return encode(self, features)

    monkeypatch.setattr(LstmSpeaker, "encode", cramped)
    fit(tmp_path / "cramped", settings, observer=(listener := Listener()))
    assert "Out of memory: going on with 2 at a time." in listener.lines
    for ours, theirs in zip(
        read_history(tmp_path / "cramped"), read_history(tmp_path / "roomy"), strict=True
    ):
        for figure in ("loss", "validation_cider", "gradient_variance"):
            assert ours[figure] == pytest.approx(theirs[figure], rel=1e-3)
    assert said(tmp_path / "roomy", targets, "sample", 3) == expected


@pytest.mark.parametrize("arch", ["lstm-att", "transformer"])
def test_both_kinds_of_loss_run_under_autocast(tmp_path, monkeypatch, arch):
    """The CPU's bfloat16 stands in for CUDA's."""
    autocast = torch.autocast("cpu", torch.bfloat16)
    monkeypatch.setattr("generators.training.learner.mixed_precision", lambda device: autocast)
    fit(tmp_path / "first", first := tiny(arch=arch))
    fit(tmp_path / "tuned", tiny(first, objective="multi-sample", epochs=1), start=tmp_path / "first")
    before, after = read_history(tmp_path / "first")
    assert after["loss"] < before["loss"]
    assert read_history(tmp_path / "tuned")[0]["gradient_variance"] > 0
