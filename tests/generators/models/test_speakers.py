import math

import pytest
import safetensors.torch
import torch
from torch.testing import assert_close

from generators.models import attention_lstm, build_model
from generators.models.rows import group_rows
from generators.models.speaker import BOS, EOS, PAD, UNK, Features
from tests.generators.models.tiny import ARCHS, forced, tiny

every_arch = pytest.mark.parametrize("arch", ARCHS)

SEQUENCES = torch.tensor(
    [
        [[4, EOS, PAD, PAD], [PAD, PAD, PAD, PAD], [5, 6, 7, 8]],
        [[PAD, PAD, PAD, PAD], [PAD, PAD, PAD, PAD], [PAD, PAD, PAD, PAD]],
        [[8, 7, 4, EOS], [6, 6, EOS, PAD], [4, EOS, PAD, PAD]],
    ]
)
TOKENS = torch.cat([torch.full((3, 3, 1), BOS), SEQUENCES[..., :-1]], dim=2)


@every_arch
def test_the_likelihood_and_its_gradient_are_those_of_padded_teacher_forcing(arch):
    model, features = tiny(arch)
    each = (
        forced(model, model.encode(features), TOKENS).log_softmax(3).gather(3, SEQUENCES[..., None])[..., 0]
    )
    expected = each.masked_fill(SEQUENCES == PAD, 0).sum(2)
    found = model.log_likelihood(model.encode(features), SEQUENCES)
    assert_close(found, expected)
    assert found[1].tolist() == [0, 0, 0]
    gradients = [torch.autograd.grad(total.sum(), list(model.parameters())) for total in (found, expected)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


@every_arch
def test_a_batch_of_nothing_but_padding_scores_zero(arch):
    model, features = tiny(arch)
    found = model.log_likelihood(model.encode(features), torch.zeros_like(SEQUENCES))
    found.sum().backward()
    assert found.tolist() == [[0] * 3] * 3


@every_arch
def test_cached_steps_equal_teacher_forcing_with_uneven_rows(arch):
    model, features = tiny(arch)
    memory = model.encode(features)
    owners, members = torch.tensor([0, 2, 2]), torch.tensor([2, 0, 1])
    expected = forced(model, memory, TOKENS)[owners, members]
    state = model.select(model.start(memory), owners)
    for time, tokens in enumerate(TOKENS[owners, members].T):
        outputs, state = model.step(memory, state, tokens, group_rows(owners, 3), len(tokens.unique()))
        assert_close(model.logits(outputs, tokens == BOS), expected[:, time])


@every_arch
def test_a_score_ignores_other_targets_other_sequences_and_later_words(arch):
    model, features = tiny(arch)
    alone = forced(
        model, model.encode(Features(features.target[2:], features.regions[2:])), TOKENS[2:, 1:2, :2]
    )
    assert_close(alone, forced(model, model.encode(features), TOKENS)[2:, 1:2, :2])


def test_special_tokens_are_banned_and_so_is_ending_at_once():
    model, features = tiny()
    logits = forced(model, model.encode(features), TOKENS)[2, 0]
    banned = [row.isinf().nonzero().flatten().tolist() for row in logits]
    assert banned == [[PAD, BOS, EOS, UNK]] + [[PAD, BOS, UNK]] * 3


def test_without_bans_a_reference_may_hold_an_unknown_word():
    model, features = tiny(targets=1)
    memory, reference = model.encode(features), torch.tensor([[[4, UNK, EOS]]])
    assert model.log_likelihood(memory, reference).item() == -math.inf
    assert model.log_likelihood(memory, reference, bans=False).isfinite()


@pytest.mark.parametrize(
    ("connection", "expected"),
    [
        ("layer-to-layer", [[True, False, False], [True, True, False], [True, True, True]]),
        ("original", [[True, True, True]] * 3),
    ],
)
def test_each_decoder_layer_reads_the_encoder_up_to_the_layer_it_is_connected_to(connection, expected):
    model, features = tiny("transformer", layers=3, connection=connection)
    weights = [layer.feed.widen.weight for layer in model.encoder]
    reached = [
        torch.autograd.grad(scene.sum(), weights, allow_unused=True, retain_graph=True)
        for scene in model.encode(features)
    ]
    assert [[gradient is not None for gradient in row] for row in reached] == expected


def test_the_lstm_equals_pytorchs_own_fed_the_target_and_then_the_words():
    model, features = tiny("lstm")
    inputs = torch.cat([model.target(features.target)[None], model.words(TOKENS[:, 2].T)])
    expected = model.output(model.lstm(inputs)[0][1:]).transpose(0, 1)
    assert_close(forced(model, model.encode(features), TOKENS, bans=False)[:, 2], expected)


def test_the_attention_lstm_follows_the_papers_equations():
    model, features = tiny("lstm-att", targets=1)
    regions = model.regions(features.regions[0]).relu()
    scene = torch.cat([model.target(features.target[0]).relu(), regions.mean(0)])
    first, second = torch.nn.LSTMCell(64, 16), torch.nn.LSTMCell(32, 16)
    for cell, gates in [(first, model.attention_gates), (second, model.language_gates)]:
        cell.weight_ih.data, cell.weight_hh.data = gates.weight.split([32, 16], dim=1)
        cell.bias_ih.data, cell.bias_hh.data = gates.bias, torch.zeros(64)
    first.weight_ih.data = torch.cat([model.scene_gates.weight, first.weight_ih], dim=1)
    attention = language = (torch.zeros(16), torch.zeros(16))
    found = forced(model, model.encode(features), TOKENS[:1], bans=False)[0, 2]
    for word, logits in zip(model.words(TOKENS[0, 2]), found, strict=True):
        attention = first(torch.cat([scene, word, language[0]]), attention)
        weights = model.score((model.key(regions) + model.query(attention[0])).tanh()).softmax(0)
        language = second(torch.cat([(weights * regions).sum(0), attention[0]]), language)
        assert_close(logits, model.output(language[0]))


def copy_attention(ours, theirs):
    theirs.in_proj_weight.data = torch.cat([ours.query.weight, ours.key_value.weight])
    theirs.in_proj_bias.data = torch.cat([ours.query.bias, ours.key_value.bias])
    theirs.out_proj = ours.out


def test_the_transformer_equals_pytorchs_own_layers_joined_layer_to_layer():
    model, features = tiny("transformer", dropout=0)
    tokens = TOKENS[:, 2]
    scene = model.scene_norm(model.embed(features))
    x = model.word_norm(model.words(tokens) + model.word_positions.weight[:4])
    for ours, reader in zip(model.encoder, model.decoder, strict=True):
        encoder = torch.nn.TransformerEncoderLayer(16, 2, 64, dropout=0, batch_first=True)
        decoder = torch.nn.TransformerDecoderLayer(16, 2, 64, dropout=0, batch_first=True)
        copy_attention(ours.own, encoder.self_attn)
        copy_attention(reader.own, decoder.self_attn)
        copy_attention(reader.cross, decoder.multihead_attn)
        encoder.linear1, encoder.linear2 = ours.feed.widen, ours.feed.narrow
        decoder.linear1, decoder.linear2 = reader.feed.widen, reader.feed.narrow
        scene = encoder(scene)
        x = decoder(x, scene, tgt_mask=torch.nn.Transformer.generate_square_subsequent_mask(4))
    assert_close(forced(model, model.encode(features), TOKENS, bans=False)[:, 2], model.output(x))


def test_additive_attention_is_the_same_in_pieces(monkeypatch):
    model, features = tiny("lstm-att")
    whole = forced(model, model.encode(features), TOKENS)
    monkeypatch.setattr(attention_lstm, "_MOST_NUMBERS_AT_ONCE", 1)
    assert_close(forced(model, model.encode(features), TOKENS), whole)


@every_arch
def test_saved_weights_give_the_same_scores(arch):
    model, features = tiny(arch)
    loaded = build_model(model.config).eval()
    loaded.load_state_dict(safetensors.torch.load(safetensors.torch.save(model.state_dict())))
    assert torch.equal(
        forced(loaded, loaded.encode(features), TOKENS), forced(model, model.encode(features), TOKENS)
    )
