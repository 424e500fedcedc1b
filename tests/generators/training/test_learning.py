import pytest
import torch

from generators.checkpoints import read_best
from generators.devices import Room
from generators.errors import GeneratorError
from generators.history import read_history
from generators.manifest import Tally
from generators.settings import resolve
from generators.training import run
from generators.training.learner import Learner, learning_rate
from generators.training.objectives import Part
from tests.generators.world import Listener, examples, fit, said, tiny


@pytest.mark.parametrize("arch", ["lstm", "lstm-att", "transformer"])
def test_each_architecture_learns_to_name_colour_type_and_side(tmp_path, arch):
    wording = ["{side} {colour} {category}"]
    settings = tiny(arch=arch, features="pixels", epochs=9, width=32, learning_rate=0.01, dropout=0)
    fit(tmp_path / "model", settings, examples(64, wording=wording), examples(16, 1, wording=wording))
    held_out = examples(20, 2, wording=wording)
    assert said(tmp_path / "model", held_out) == {each.id: each.references for each in held_out}


def test_the_attention_lstm_starts_at_the_frequencies_of_the_references_words(tmp_path):
    training = examples(10, wording=["big big cat", "big"])
    fit(tmp_path / "model", tiny(arch="lstm-att", epochs=1, learning_rate=1e-9), training)
    manifest, _, weights = read_best(tmp_path / "model")
    # Each count is raised by one. The first four tokens are padding, the start, the end and the unknown word.
    assert manifest.words == ["big", "cat"]
    assert (66 * weights["output.bias"].exp()).tolist() == pytest.approx([1, 1, 21, 1, 31, 11], rel=1e-4)


@pytest.mark.parametrize(
    "chosen",
    [
        {"objective": "scst"},
        {"objective": "multi-sample"},
        {"objective": "multi-sample", "baseline": "geometric", "reward": "cider+0.5*bleu1"},
    ],
)
def test_reinforcement_raises_the_reward(tmp_path, chosen):
    fit(tmp_path / "first", first := tiny(epochs=5, learning_rate=0.02))
    settings = tiny(first, epochs=8, learning_rate=0.01, sharpen=1, **chosen)
    fit(tmp_path / "tuned", settings, start=tmp_path / "first")
    rewards = [epoch["reward"] for epoch in read_history(tmp_path / "tuned")]
    assert sum(rewards[-2:]) > 1.1 * sum(rewards[:2])


def test_a_meteor_reward_without_java_says_how_to_get_it(tmp_path, monkeypatch):
    fit(tmp_path / "first", first := tiny(epochs=1))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GeneratorError, match="install Java"):
        fit(tmp_path / "tuned", tiny(first, objective="scst", reward="meteor"), start=tmp_path / "first")


def test_the_epoch_with_the_best_validation_cider_is_kept(tmp_path, monkeypatch):
    second = fit(tmp_path / "short", tiny(epochs=2), validation=[])
    assert (second["best_epoch"], second["validation_cider"]) == (2, None)
    scores = iter([0.2, 0.9, 0.5])
    monkeypatch.setattr(run, "cider", lambda sets, references: torch.tensor([next(scores)]))
    expected = second | {"epochs": 3, "validation_cider": pytest.approx(0.9)}
    assert fit(tmp_path / "long", tiny(epochs=3)) == expected


def test_fine_tuning_that_only_harms_keeps_the_start_and_says_so(tmp_path, monkeypatch):
    before = fit(tmp_path / "first", first := tiny())
    scores, listener = iter([0.5, 0.4, 0.3]), Listener()
    monkeypatch.setattr(run, "cider", lambda sets, references: torch.tensor([next(scores)]))
    after = fit(
        tmp_path / "tuned", tiny(first, objective="scst"), start=tmp_path / "first", observer=listener
    )
    assert (after["best_epoch"], after["checkpoint"]) == (0, before["checkpoint"])
    assert "No epoch beat" in listener.lines[-1]


def test_the_papers_rate_warms_up_and_falls_by_a_fifth_every_three_epochs():
    settings = resolve({"preset": "paper", "arch": "transformer"}, targets=1)
    rates = [learning_rate(settings, *when) for when in [(1, 2000), (3, 20000), (4, 30000), (7, 40000)]]
    assert rates == pytest.approx([5e-5, 5e-4, 4e-4, 3.2e-4])


def test_gradient_variance_is_that_of_the_unclipped_batch_gradients():
    gradients = 10 * torch.randn(6, 4, generator=torch.Generator().manual_seed(0)) + 3

    def objective(model, rows, epoch):
        return Part((model.weight * gradients[rows]).sum(), 1)

    learner = Learner(torch.nn.Linear(4, 1), tiny(clip=1), objective, Room(1, Listener()))
    for rows in ([0, 1, 2], [3, 4, 5]):
        tally = Tally()
        for row in rows:
            learner.update([row], 1, row + 1, tally)
        assert learner.take_gradient_variance(tally) == pytest.approx(
            gradients[rows].var(0).sum().item(), rel=1e-4
        )


def test_a_gradient_that_is_no_number_stops_training_before_it_spoils_the_weights():
    model = torch.nn.Linear(1, 1)
    learner = Learner(model, tiny(), lambda *_: Part(model.weight.sum() * torch.nan, 1), Room(1, Listener()))
    with pytest.raises(GeneratorError, match="diverged"):
        learner.update([0], 1, 1, Tally())
    assert model.weight.isfinite().all()


def test_data_that_can_teach_nothing_is_refused(tmp_path):
    with pytest.raises(GeneratorError, match="no training targets"):
        fit(tmp_path / "model", training=examples(4, wording=[]))
    with pytest.raises(GeneratorError, match="--min-count"):
        fit(tmp_path / "model", training=examples(4, wording=["..."]))
    assert read_history(tmp_path / "model") == []


@pytest.mark.parametrize("average", [0, 0.9])
def test_sharpening_is_sampling_at_a_lower_temperature_and_is_done_once(tmp_path, average):
    fit(tmp_path / "first", first := tiny())
    idle = tiny(first, objective="scst", sharpen=4, learning_rate=1e-12, average=average, epochs=1)
    for epochs in (1, 2):
        fit(
            tmp_path / "sharp", idle.model_copy(update={"epochs": epochs}), None, [], start=tmp_path / "first"
        )
    targets = examples(10, seed=2)
    expected = said(tmp_path / "first", targets, "sample:temperature=0.25", 3)
    assert said(tmp_path / "sharp", targets, "sample", 3) == expected
    assert tiny(idle, objective="scst").sharpen == 1
