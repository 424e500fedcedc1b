import pytest
import torch

from generators.decoders import TABLE_8, parse_decoder
from generators.decoding import decode
from generators.decoding.choices import best
from generators.models.rows import group_rows
from generators.models.speaker import EOS, Features
from tests.generators.decoding.waits import waits_by_step, waits_in
from tests.generators.models.tiny import ARCHS, tiny


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize(
    ("decoders", "n", "most"),
    [([parse_decoder("greedy")], 1, 1), ([parse_decoder("beam")], 5, 2), (TABLE_8, 5, 10)],
)
def test_a_step_seldom_waits_for_the_device(arch, decoders, n, most):
    model, features = tiny(arch, words=100, targets=8, max_length=6)
    model.output.bias.data[EOS] += 2
    memory = model.encode(features)
    counts = waits_by_step(model, lambda: decode(model, memory, decoders, n, range(8)))
    assert len(counts) > 2
    assert 1 <= min(counts) <= max(counts) <= most


def test_the_counter_sees_each_kind_of_wait():
    x = torch.arange(4)
    waiting = [
        lambda: x[0].item(),
        lambda: x.tolist(),
        lambda: x.numpy(),
        lambda: bool(x.any()),
        lambda: x.nonzero(),
        lambda: x.unique(),
        lambda: x.bincount(),
        lambda: x[x > 1],
        lambda: x.masked_select(x > 1),
        lambda: x.clone().index_put_((x > 1,), x[:2]),
        lambda: x.repeat_interleave(x),
        lambda: torch.tensor([1, 2]),
    ]
    assert all(waits_in(work) for work in waiting)
    assert not waits_in(lambda: (x[x].sort(), x.repeat_interleave(x, output_size=6)))


@pytest.mark.parametrize("arch", ARCHS)
def test_a_network_steps_on_a_device_whose_values_cannot_be_read(arch):
    model, features = tiny(arch)
    memory = model.to("meta").encode(Features(*(part.to("meta") for part in features)))
    state, owners = model.start(memory), torch.zeros(5, dtype=torch.long, device="meta")
    for _ in range(2):
        outputs, state = model.step(memory, model.select(state, owners), owners, group_rows(owners, 3, 2), 2)
    assert model.logits(outputs, owners == 0).shape == (5, model.config.vocabulary)


def test_the_best_tokens_are_those_of_a_stable_sort():
    values = torch.tensor([-torch.inf, -3e38, -1.5, -1e-45, -0.0, 0.0, 1e-45, 1, 1 + 2**-23, 3e38])
    logits = values[torch.randint(len(values), (200, 12), generator=torch.Generator().manual_seed(0))]
    expected = logits.sort(dim=1, descending=True, stable=True)
    for k in (1, 5, 99):
        scores, tokens = best(logits, k)
        assert torch.equal(tokens, expected.indices[:, :k])
        assert torch.equal(scores, expected.values[:, :k])
