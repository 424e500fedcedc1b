"""Beginning a model's training, or checking that what is asked is the training already begun."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic_core import to_json
from torch import Tensor

from analysis.messages import Option
from generators.checkpoints import read_best
from generators.errors import GeneratorError
from generators.examples import Example
from generators.features.extraction import Workplace
from generators.features.inputs import Inputs
from generators.features.resnet import ResNet
from generators.manifest import Manifest, Start
from generators.models.speaker import Speaker
from generators.settings import Settings, check_start
from generators.vocabulary import Vocabulary, common_words


def fingerprint(settings: Settings, *splits: Sequence[Example]) -> str:
    """Of what training sees, so adding pictures to a dataset does not strand a model of geometry."""
    digest = hashlib.sha256()
    for split in splits:
        for each in split:
            picture = each.picture if settings.needs_pictures else ""
            digest.update(to_json([each.id, picture, *each[2:5], sorted(each.others), list(each.references)]))
        digest.update(b"\n")
    return digest.hexdigest()


def begin(
    settings: Settings, training: Sequence[Example], data: str, start: Path | None, place: Workplace
) -> tuple[Manifest, Inputs, dict[str, Tensor] | None]:
    """With the weights to start from, if any."""
    if start is None:
        check_start(settings, None)
        words = common_words((text for each in training for text in each.references), settings.min_count)
        inputs = Inputs(training, settings, None, place)
        manifest = Manifest(
            settings=settings, data=data, scales=inputs.scales, words=words, by_character=True
        )
        return manifest, inputs, None
    theirs, best, weights = read_best(start)
    check_start(settings, theirs.settings)
    _check_weights(settings, theirs, place)
    origin = Start(name=start.name, checkpoint=best.checkpoint)
    inherited = {name: getattr(theirs, name) for name in ("scales", "words", "by_character")}
    manifest = Manifest(settings=settings, data=data, start=origin, **inherited)
    return manifest, Inputs(training, settings, theirs.scales, place), weights


def start_at_word_frequencies(model: Speaker, manifest: Manifest, training: Sequence[Example]) -> None:
    """Make a new network say each word as often as the references do, by setting its output's bias."""
    vocabulary, longest = Vocabulary.of(manifest), manifest.settings.max_length
    texts = (text for each in training for text in each.references)
    tokens = torch.tensor([token for text in texts for token in vocabulary.numbers(text, longest)])
    counts = tokens.bincount(minlength=model.config.vocabulary) + 1
    model.output.bias.detach().copy_((counts / counts.sum()).log())


def check_same(
    manifest: Manifest, settings: Settings, data: str, start: Path | None, place: Workplace
) -> None:
    advice = "Leave that as it was, or train a model of another name."
    for name, before in manifest.settings.model_dump(exclude={"epochs", "weights"}).items():
        if (now := getattr(settings, name)) != before:
            raise GeneratorError(
                "This model was begun with ", Option(name), f" {before}, not {now}. {advice}"
            )
    # With no epoch left to run the targets do not matter, and a changed dataset must not strand the model.
    if data != manifest.data and len(manifest.history) < settings.epochs:
        raise GeneratorError(f"This model was begun on other training or validation targets. {advice}")
    origin = manifest.start.name if manifest.start else None
    if origin != (start.name if start else None):
        raise GeneratorError(f"This model was begun from {origin or 'random weights'}. {advice}")
    _check_weights(settings, manifest, place)


def _check_weights(settings: Settings, before: Manifest, place: Workplace) -> None:
    """A ResNet's file may move, but the cache must not hide that it is now another."""
    if settings.weights != before.settings.weights:
        ResNet(settings, before.scales.resnet, place).verify()
