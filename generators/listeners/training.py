"""Training a listener into a model's folder, and resuming from the last finished epoch."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from generators.checkpoints import commit, read_best, read_tensors, write_tensors
from generators.errors import GeneratorError
from generators.examples import Example
from generators.features.extraction import Workplace
from generators.listeners.blending import MOST_PICTURES, fit_blend, held_out_scores, some_pictures
from generators.listeners.layout import Scene, common_categories
from generators.listeners.learning import Learner
from generators.listeners.listening import BLEND, accuracy, network_from, with_crops
from generators.listeners.network import Trials
from generators.listeners.siglip import MODEL, Siglip
from generators.locks import locked
from generators.manifest import Best, Blend, Epoch, Listening, Manifest, Scales, Start, read_manifest
from generators.observer import Observer
from generators.presets import FEW_TARGETS
from generators.settings import Settings, check_start
from generators.training.start import check_same, fingerprint
from generators.vocabulary import common_words

Splits = tuple[Sequence[Example], Sequence[Example]]
"""The examples for training, and those for validation."""


def train(
    settings: Settings,
    training: Sequence[Example],
    validation: Sequence[Example],
    folder: Path,
    place: Workplace,
    start: Path | None = None,
    siglip: Siglip | None = None,
) -> dict[str, Any]:
    """Trains until `folder` holds a finished listener, and gives its summary.

    `start` is a geometry listener, which is taken as it is, so that only SigLIP's weight is fitted.
    """
    training, validation = ([each for each in split if each.references] for split in (training, validation))
    if not any(each.others for each in training):
        raise GeneratorError("No training target has both references and another object in its picture.")
    data = fingerprint(settings, training, validation)
    with locked(folder, place.observer):
        if manifest := read_manifest(folder):
            check_same(manifest, settings, data, start, place)
            manifest.settings = settings
        else:
            manifest = _continue(settings, data, start, folder) if start else _begin(settings, data, training)
        assert manifest.listening
        if not start and len(manifest.history) < settings.epochs:
            manifest.listening.siglip = None
            _run_epochs(manifest, manifest.listening, (training, validation), folder, place.observer)
        if settings.needs_pictures and not manifest.listening.siglip:
            _add_siglip(manifest, (training, validation), folder, siglip or Siglip(place), place.observer)
        commit(folder, manifest)
        return manifest.summary()


def _begin(settings: Settings, data: str, training: Sequence[Example]) -> Manifest:
    categories = common_categories({Scene.of(each) for each in training})
    return Manifest(
        settings=settings,
        data=data,
        scales=Scales(categories=categories, mean=[], deviation=[]),
        words=common_words((text for each in training for text in each.references), settings.min_count),
        by_character=True,
        listening=Listening(targets=len(training)),
    )


def _continue(settings: Settings, data: str, start: Path, folder: Path) -> Manifest:
    theirs, best, weights = read_best(start)
    check_start(settings, theirs.settings)
    kept = Best(epoch=best.epoch, validation_cider=None, checkpoint=write_tensors(folder, "weights", weights))
    origin = Start(name=start.name, checkpoint=best.checkpoint)
    own = {"settings": settings, "data": data, "start": origin, "history": [], "best": kept, "state": None}
    return theirs.model_copy(update=own)


def _run_epochs(
    manifest: Manifest, listening: Listening, splits: Splits, folder: Path, observer: Observer
) -> None:
    (training, validation), epochs = splits, manifest.settings.epochs
    learner = Learner(manifest, Trials(training, manifest), len(training))
    checks = Trials(validation, manifest)
    if manifest.state:
        learner.restore(read_tensors(folder, "state", manifest.state))
        observer.log(f"Resuming in epoch {len(manifest.history) + 1}.")
    observer.log(f"Training a listener ({len(manifest.words):,} words) on {len(training):,} targets.")
    for epoch in range(len(manifest.history) + 1, epochs + 1):
        began, stage = time.monotonic(), f"Epoch {epoch} of {epochs}"
        loss = learner.run(epoch, stage, observer)
        score = accuracy(learner.result.scores(checks, observer), validation)
        # Where validation cannot tell, the latest is kept.
        if kept := score is None or all(
            score >= (each.validation_accuracy or 0) for each in manifest.history
        ):
            digest = write_tensors(folder, "weights", learner.result.state_dict())
            manifest.best = Best(epoch=epoch, validation_cider=None, checkpoint=digest)
            listening.validation_accuracy = score
        seconds = time.monotonic() - began
        figures = {"loss": loss, "validation_accuracy": score, "learning_rate": learner.rate(epoch)}
        manifest.history.append(Epoch.model_validate({"epoch": epoch, "seconds": seconds, **figures}))
        manifest.state = write_tensors(folder, "state", learner.state())
        commit(folder, manifest)
        validated = "" if score is None else f", validation accuracy {score:.1%}"
        observer.log(f"{stage}: loss {loss:.3f}{validated}; {seconds:.0f} s{'; kept' * kept}.")


def _add_siglip(manifest: Manifest, splits: Splits, folder: Path, siglip: Siglip, observer: Observer) -> None:
    training, validation = map(some_pictures, splits, MOST_PICTURES, [manifest.settings.seed] * 2)
    best, listening = manifest.best, manifest.listening
    assert best
    assert listening
    weights = read_tensors(folder, "weights", best.checkpoint)
    network, trials = network_from(manifest, weights), Trials(training, manifest)
    # A network learns few targets by heart, and beside its scores for those SigLIP would seem useless.
    if listening.targets < FEW_TARGETS:
        scores = held_out_scores(manifest, best.epoch, training, splits[0], observer)
    else:
        scores = network.scores(trials, observer)
    blend = weights[BLEND] = fit_blend(with_crops(scores, training, siglip), trials.meant)
    alone = network.scores(Trials(validation, manifest), observer)
    blended = [each @ blend for each in with_crops(alone, validation, siglip)]
    listening.validation_accuracy = accuracy(blended, validation)
    listening.siglip = Blend(
        model=MODEL,
        revision=siglip.revision,
        precision=siglip.precision,
        weights=blend.tolist(),
        accuracy_without=accuracy(alone, validation),
    )
    best.checkpoint = write_tensors(folder, "weights", weights)
    observer.log(
        f"Fitted the weights on {len(scores):,} texts: geometry {blend[0]:.2f}, SigLIP {blend[1]:.2f}."
    )
