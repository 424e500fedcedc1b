import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
import torch

from generators.devices import Room, choose_device, mixed_precision
from generators.errors import GeneratorError
from generators.history import read_history
from generators.models.lstm import LstmSpeaker
from tests.generators.world import Listener, examples, fit, said, tiny

BUILD = ["sm_75", "sm_80", "sm_90a", "sm_120", "compute_120"]
NO_KERNEL = RuntimeError("CUDA error: no kernel image is available for execution on the device\nCUDA kernel")


@pytest.fixture
def machine(monkeypatch):
    """Pretend to have cards of these compute capabilities. The CPU does their computing."""
    ones = torch.ones

    def install(*cards, mps=False, build=BUILD, error=None, one=1):
        def on_card(*size, device):
            assert device.type == "cuda"
            if error:
                raise error
            return one * ones(*size)

        monkeypatch.setattr(torch, "ones", on_card)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: build)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda card: cards[card.index or 0])
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda card: "Mock 1080")
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    return install


@pytest.mark.parametrize(
    ("cards", "options", "expected"),
    [
        ([(7, 5)], {"mps": True}, "cuda"),
        ([(13, 0)], {}, "cuda"),
        ([(9, 0)], {"build": ["gfx90a"]}, "cuda"),
        ([], {"mps": True}, "mps"),
        ([], {}, "cpu"),
    ],
)
def test_auto_prefers_cuda_then_mps(machine, cards, options, expected):
    machine(*cards, **options)
    listener = Listener()
    assert choose_device("auto", listener).type == expected
    assert not listener.lines


@pytest.mark.parametrize(
    ("card", "options", "reason"),
    [
        ((6, 1), {}, "Mock 1080 has compute capability 6.1, and PyTorch .* needs 7.5 or later"),
        ((8, 6), {"error": NO_KERNEL}, r"no kernel image is available for execution on the device\)"),
        ((8, 6), {"error": RuntimeError("The NVIDIA driver on your system is too old")}, "driver .* too old"),
        ((8, 6), {"one": 0}, "came out wrong"),
    ],
)
def test_a_card_that_cannot_compute_is_passed_over_or_refused_with_the_reason(machine, card, options, reason):
    machine(card, **options)
    with pytest.raises(GeneratorError, match=f"cuda cannot be used: .*{reason}.*Choose device cpu"):
        choose_device("cuda")
    listener = Listener()
    assert choose_device("auto", listener).type == "cpu"
    why, instead = listener.lines
    assert re.search(reason, why)
    assert instead == "Using device cpu instead."
    assert choose_device("cpu").type == "cpu"


def test_auto_goes_on_to_a_card_that_works(machine):
    machine((6, 1), (8, 6))
    assert choose_device("auto") == choose_device("cuda:1") == torch.device("cuda:1")


def test_precision_follows_the_chosen_card_and_not_the_current_one(monkeypatch):
    current = [0]

    @contextmanager
    def switch(device):
        current.append(device.index)
        yield
        current.pop()

    monkeypatch.setattr(torch.cuda, "device", switch)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: current[-1] == 1)
    monkeypatch.setattr(torch, "autocast", lambda kind, *_, **__: kind)
    assert [mixed_precision(torch.device("cuda", index)) for index in (0, 1)] == ["cpu", "cuda"]


@pytest.mark.parametrize(
    ("module", "given", "expected"),
    [("generators.inference", None, "1"), ("evalsite", None, "1"), ("generators.inference", "0", "0")],
)
def test_native_jit_is_off_by_the_time_torch_is_imported(module, given, expected):
    """The program stops as the import of torch begins, which is when torch reads the variable."""
    name = "TORCH_DISABLE_NATIVE_JIT"
    program = f"""
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "torch":
        print(os.environ.get("{name}"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
import {module}, torch
"""
    environment = {key: value for key, value in (os.environ | {name: given}).items() if value is not None}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == expected


def test_a_missing_device_is_named():
    with pytest.raises(GeneratorError, match=r"no device 'cuda:99'.*cpu"):
        choose_device("cuda:99")


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (torch.OutOfMemoryError(), GeneratorError),
        (RuntimeError("MPS backend out of memory"), GeneratorError),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate"), GeneratorError),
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
