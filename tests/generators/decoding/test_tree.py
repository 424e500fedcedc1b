import math

import pytest
import torch

from generators.decoders import TABLE_8, parse_decoder
from generators.decoding import decode
from generators.errors import GeneratorError
from generators.models.speaker import EOS, PAD, Features
from tests.generators.models.tiny import ARCHS, tiny

every_arch = pytest.mark.parametrize("arch", ARCHS)
SAMPLE = parse_decoder("sample")


@every_arch
def test_a_targets_output_depends_on_neither_its_batch_nor_the_other_decoders(arch):
    model, features = tiny(arch, words=20, targets=6, max_length=7)
    model.output.bias.data[EOS] += 2
    seeds = [7, 2**63 - 1, 0, 3, 99, 12]
    together = decode(model, model.encode(features), TABLE_8, 5, seeds)
    for place, (decoder, sets) in enumerate(zip(TABLE_8, together, strict=True)):
        for some in ([place % 6], [5, 3, 0, 1]):
            memory = model.encode(Features(features.target[some], features.regions[some]))
            assert torch.equal(decode(model, memory, [decoder], 5, [seeds[i] for i in some])[0], sets[some])


def test_a_larger_sample_starts_with_the_smaller_and_another_seed_gives_another():
    model, features = tiny()
    memory = model.encode(features)
    (five,) = decode(model, memory, [SAMPLE], 5, [1, 2, 3])
    assert torch.equal(decode(model, memory, [SAMPLE], 2, [1, 2, 3])[0], five[:, :2])
    (other,) = decode(model, memory, [SAMPLE], 5, [1, 4, 3])
    assert [torch.equal(a, b) for a, b in zip(five, other, strict=True)] == [True, False, True]


@every_arch
def test_the_network_reads_each_distinct_live_prefix_once(arch, monkeypatch):
    model, features = tiny(arch, max_length=6)
    step, read = model.step, []
    monkeypatch.setattr(model, "step", lambda *given: read.append(len(given[2])) or step(*given))
    sets = torch.cat(decode(model, model.encode(features), TABLE_8[:12], 5, [1, 2, 3]), dim=1).tolist()
    prefixes = {
        (target, *text[:time])
        for target, texts in enumerate(sets)
        for text in texts
        for time, token in enumerate(text)
        if token != PAD
    }
    assert sum(read) == len(prefixes)


@every_arch
def test_a_network_that_never_ends_is_cut_at_the_longest_length(arch):
    model, features = tiny(arch)
    model.output.bias.data[EOS] = -math.inf
    for sets in decode(model, model.encode(features), TABLE_8, 5, [1, 2, 3]):
        assert sets.shape == (3, 5, 4)
        assert sets.min() >= 4


def test_a_network_that_wants_only_special_tokens_still_says_one_word():
    model, features = tiny()
    model.output.bias.data[:4] = 100
    for sets in decode(model, model.encode(features), TABLE_8, 5, [1, 2, 3]):
        assert sets[..., 0].min() >= 4
        assert sets[..., 1:].flatten(0, 1).tolist() == [[EOS, PAD, PAD]] * 15


@every_arch
def test_decoding_uses_no_dropout_and_leaves_the_mode_alone(arch):
    model, features = tiny(arch, dropout=0.5)
    memory = model.encode(features)
    (expected,) = decode(model, memory, [SAMPLE], 20, [1, 2, 3])
    assert torch.equal(decode(model.train(), memory, [SAMPLE], 20, [1, 2, 3])[0], expected)
    assert model.training


@every_arch
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_under_autocast_a_loss_on_what_was_decoded_reaches_every_weight(arch, dtype):
    model, features = tiny(arch)
    with torch.autocast("cpu", dtype=dtype):
        memory = model.encode(features)
        likelihood = model.log_likelihood(memory, torch.cat(decode(model, memory, TABLE_8, 5, [1, 2, 3]), 1))
    likelihood.mean().backward()
    assert likelihood.dtype == torch.float32
    assert likelihood.isfinite().all()
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in model.parameters())


def test_a_diverged_network_is_reported():
    model, features = tiny()
    model.output.weight.data[5] = math.nan
    with pytest.raises(GeneratorError, match="not numbers"):
        decode(model, model.encode(features), [SAMPLE], 1, [1, 2, 3])


def test_a_set_that_a_decoder_cannot_give_is_refused():
    model, features = tiny()
    with pytest.raises(GeneratorError, match="not a set of 2"):
        decode(model, model.encode(features), [parse_decoder("greedy")], 2, [1, 2, 3])
