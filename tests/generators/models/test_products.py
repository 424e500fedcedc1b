import pytest
import torch
from torch.testing import assert_close

from generators.models.products import project
from generators.models.rows import group_rows
from generators.models.speaker import BOS
from tests.generators.models.tiny import forced, tiny


@pytest.mark.parametrize("shape", [(1,), (70,), (3, 5)])
def test_a_large_product_has_float32_precision_and_keeps_its_gradient(shape):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(256, 300), torch.randn(256, *shape).movedim(0, -1)
    expected = (x.double() @ layer.weight.double().T + layer.bias).float()
    with torch.no_grad():
        assert_close(project(layer, x), expected)
    project(layer, x).sum().backward()
    assert layer.bias.grad.tolist() == [x[..., 0].numel()] * 300


def test_many_steps_of_a_wide_transformer_equal_teacher_forcing():
    """Its products are large enough for oneDNN, and its prefixes too many to attend at once."""
    model, features = tiny("transformer", width=256, targets=2)
    tokens = torch.randint(4, 9, (2, 40, 3)).index_fill_(2, torch.tensor(0), BOS)
    expected = forced(model, model.encode(features), tokens).flatten(0, 1)
    owners = torch.arange(80) // 40
    with torch.no_grad():
        memory = model.encode(features)
        state = model.select(model.start(memory), owners)
        for time, words in enumerate(tokens.flatten(0, 1).T):
            outputs, state = model.step(memory, state, words, group_rows(owners, 2), len(words.unique()))
            assert_close(model.logits(outputs, words == BOS), expected[:, time], atol=1e-4, rtol=0)
