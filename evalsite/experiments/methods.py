"""The methods paragraph of an experiment, from its file and from what its models and systems have stored."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from analysis import __version__
from analysis.writeup import origins
from analysis.writeup.document import Blank, Prose, listed, many
from evalsite.corpus.models import System
from evalsite.experiments.outputs.base import Output
from evalsite.experiments.spec import Spec
from evalsite.jobs.models import TrainedModel

SAID = ("seed", "arch", "features", "objective", "epochs", "preset")
"""Settings that have words of their own, or no effect of their own."""
OF_FINE_TUNING = ("reward", "samples", "baseline", "sharpen")
OF_TRANSFORMERS = ("layers", "heads", "connection")
OF_RESNETS = ("weights", "location", "grid")


def methods(spec: Spec, outputs: Sequence[Output]) -> Prose:
    """Describe the datasets, and the models and systems that these outputs rest on."""
    needs = [each.needs() for each in outputs]
    systems = [key for key in spec.systems if any(key in each.systems for each in needs)]
    used = [*(key for each in needs for key in each.models), *(spec.systems[key].model for key in systems)]
    models = {key for start in used for key in _lineage(spec, start)}
    splits = listed(f"{each.name} ({listed(each.splits)})" for each in spec.datasets)
    prose: Prose = [f"The experiment was run with Refstudy {__version__}, and evaluated on {splits}."]
    if models:
        prose.append(_training(spec))
    prose += [sentence for key in spec.models if key in models for sentence in _model(spec, key)]
    prose += [_system(spec, key) for key in systems]
    names = [each.name for key in systems for each in spec.stored_systems(key)]
    stored = System.objects.filter(dataset__name__in=[each.name for each in spec.datasets], name__in=names)
    rows = stored.values_list("name", "dataset__name", "origin")
    prose += origins.speakers({f"{name} of {dataset}": origin for name, dataset, origin in rows})
    return prose + [Blank("the hardware, and how long training took")] * bool(models)


def _lineage(spec: Spec, key: str | None) -> list[str]:
    return [key, *_lineage(spec, spec.models[key].start)] if key else []


def _training(spec: Spec) -> str:
    splits = _by_dataset(
        {d.name: f"trained on {d.train_split}, and validated on {d.val_split}" for d in spec.datasets}
    )
    return f"Each dataset has its own models, which were {splits}. A run keeps its best epoch by validation."


def _model(spec: Spec, key: str) -> list[str]:
    names, start = [each.name for each in spec.stored_models(key)], spec.models[key].start
    stored = TrainedModel.objects.filter(
        dataset__name__in=[each.name for each in spec.datasets], name__in=names
    )
    settings = dict(stored.order_by("dataset__name", "pk").values_list("dataset__name", "settings"))
    origin = f"fine-tuned from the run of {start} with the same seed" if start else "trained from scratch"
    said = [f"The model {key} was {origin}, with {_seeds(spec.seeds_of(key))}."]
    if settings:
        said.append(f"It is {_by_dataset({name: _settings(own) for name, own in settings.items()})}.")
    return said


def _settings(settings: Mapping[str, Any]) -> str:
    """Word the settings that have an effect on this kind of model."""
    idle = [*SAID, *OF_FINE_TUNING * (settings["objective"] == "cross-entropy")]
    idle += OF_TRANSFORMERS * (settings["arch"] != "transformer")
    idle += OF_RESNETS * (not settings["features"].startswith("resnet"))
    others = ", ".join(
        f"{name.replace('_', ' ')} {format(value, '.4g') if isinstance(value, float) else value}"
        for name, value in sorted(settings.items())
        if name not in idle and value is not None
    )
    return (
        f"the network {settings['arch']} on {settings['features']} features, optimised by "
        f"{settings['objective']} for {many(settings['epochs'], 'epoch')} ({others})"
    )


def _by_dataset(texts: Mapping[str, str]) -> str:
    """Give the words that all datasets share, or else each dataset's."""
    if len(shared := set(texts.values())) == 1:
        return shared.pop()
    return "; ".join(f"{text} for {dataset}" for dataset, text in texts.items())


def _system(spec: Spec, key: str) -> str:
    keys = spec.systems[key]
    if keys.imported:
        return f"The system {key} is the stored system {keys.imported}, which the experiment did not make."
    decoders = [decoder for _, decoder in keys.decoders() if decoder]
    parts = [f"the model {keys.model}" if keys.model else f"the speaker {keys.speaker}"]
    if len(decoders) > 1:
        parts.append(f"decoded in {len(decoders)} ways from {decoders[0]} to {decoders[-1]}")
    elif decoders or keys.model:
        parts.append(f"decoded by {decoders[0] if decoders else 'greedy'}")
    seeds = dict.fromkeys(each.seed for each in spec.stored_systems(key))
    parts.append(f"with {many(keys.n, 'expression')} a target and {_seeds(seeds)}")
    return f"The system {key} is {', '.join(parts)}."


def _seeds(seeds: Iterable[int | None]) -> str:
    words = list(map(str, seeds))
    return f"the seed{'s' * (len(words) > 1)} {listed(words)}"
