"""The methods of an experiment, from its file and from what its models and systems have stored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from analysis import __version__
from analysis.writeup import origins
from analysis.writeup.document import Blank, Break, Prose, listed, many
from evalsite.corpus.models import System
from evalsite.experiments.outputs.base import Output
from evalsite.experiments.spec import Spec
from evalsite.jobs.models import TrainedModel

FIRST = ("arch", "features", "objective", "epochs")
"""The settings that say most of a model."""
OF_FINE_TUNING = ("reward", "samples", "sharpen")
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
    prose += [f"Unless others are named, models and systems were run with {_seeds(spec.seeds)}."]
    if models:
        prose += [_training(spec), *_models(spec, [key for key in spec.models if key in models])]
        prose += [Blank("the hardware, and how long training took")]
    prose += [Break(), *_systems(spec, systems)] * bool(systems)
    names = [each.name for key in systems for each in spec.stored_systems(key)]
    stored = System.objects.filter(dataset__name__in=[each.name for each in spec.datasets], name__in=names)
    rows = stored.values_list("name", "dataset__name", "origin")
    return prose + origins.speakers({f"{name} of {dataset}": origin for name, dataset, origin in rows})


def _lineage(spec: Spec, key: str | None) -> list[str]:
    return [key, *_lineage(spec, spec.models[key].start)] if key else []


def _training(spec: Spec) -> str:
    splits = _by_dataset(
        {d.name: f"trained on {d.train_split}, and validated on {d.val_split}" for d in spec.datasets}
    )
    return f"Each dataset has its own models, which were {splits}. A run keeps its best epoch by validation."


def _models(spec: Spec, keys: Sequence[str]) -> Iterator[str]:
    """Give a paragraph on the models that were trained from scratch, and one on the fine-tuned ones."""
    described: dict[str, dict[str, str]] = {}
    for is_tuned in (False, True):
        own = [key for key in keys if bool(spec.models[key].start) == is_tuned]
        yield from [Break()] * bool(own)
        for key in own:
            start, settings = spec.models[key].start, _settings(spec, key)
            origin = f"fine-tuned from {start}, seed by seed" if start else "trained from scratch"
            origin += _own_seeds(spec, spec.seeds_of(key))
            yield f"The model {key} was {origin}{_in_words(settings, described)}."
            described |= {key: settings} if settings else {}


def _in_words(settings: Mapping[str, str], described: Mapping[str, Mapping[str, str]]) -> str:
    """Give a model's settings, as their difference from the most like of the models described so far."""
    if not settings:
        return ""
    differences = {
        key: [words for name, words in settings.items() if other.get(name) != words]
        for key, other in described.items()
        if other.keys() <= settings.keys()
    }
    if not differences:
        return f", with {listed(settings.values())}"
    key = min(differences, key=lambda key: len(differences[key]))
    return f", with the settings of {key}" + (f" but {listed(differences[key])}" if differences[key] else "")


def _settings(spec: Spec, key: str) -> dict[str, str]:
    """Word each stored setting that has an effect on this kind of model."""
    stored = TrainedModel.objects.filter(
        dataset__name__in=[each.name for each in spec.datasets],
        name__in=[each.name for each in spec.stored_models(key)],
    )
    values: dict[str, dict[str, str]] = {}
    for dataset, settings in stored.order_by("dataset__name", "pk").values_list("dataset__name", "settings"):
        for name in _in_effect(settings):
            value = settings[name]
            values.setdefault(name, {})[dataset] = f"{value:.4g}" if isinstance(value, float) else str(value)
    return {
        name: f"{'network' if name == 'arch' else name.replace('_', ' ')} {_by_dataset(own)}"
        for name, own in values.items()
    }


def _in_effect(settings: Mapping[str, Any]) -> list[str]:
    idle = ["seed", "preset", *FIRST, *OF_FINE_TUNING * (settings["objective"] == "cross-entropy")]
    idle += ["baseline"] * (settings["objective"] != "multi-sample")
    idle += OF_TRANSFORMERS * (settings["arch"] != "transformer")
    idle += OF_RESNETS * (not settings["features"].startswith("resnet"))
    return [*FIRST, *(name for name in sorted(settings) if name not in idle and settings[name] is not None)]


def _by_dataset(texts: Mapping[str, str]) -> str:
    """Give the words that all datasets share, or else each dataset's."""
    if len(shared := set(texts.values())) == 1:
        return shared.pop()
    return listed(f"{text} for {dataset}" for dataset, text in texts.items())


def _systems(spec: Spec, keys: Sequence[str]) -> list[str]:
    """Describe the systems, in one sentence for those that differ only in their speaker."""
    said, alike = [], dict[str, list[str]]()
    for key in keys:
        own = spec.systems[key]
        if own.imported:
            said.append(f"The system {key} was given, and is stored as {own.imported}.")
            continue
        options = ", ".join(f"{name} {value}" for name, value in own.options.items())
        speaker = f"model {own.model}" if own.model else f"speaker {own.speaker}"
        about = ", ".join(filter(None, [speaker * (key not in (own.model, own.speaker)), options]))
        alike.setdefault(_generation(spec, key), []).append(f"{key} ({about})" if about else key)
    return [
        f"The system{'s' * (len(names) > 1)} {listed(names)} {how}." for how, names in alike.items()
    ] + said


def _generation(spec: Spec, key: str) -> str:
    keys = spec.systems[key]
    decoders = [decoder for _, decoder in keys.decoders() if decoder] or ["greedy"] * bool(keys.model)
    how = f" by the decoder {decoders[0]}" if decoders else ""
    if len(decoders) > 1:
        how = f" by each of {len(decoders)} decoders, from {decoders[0]} to {decoders[-1]}"
    seeds = list(dict.fromkeys(each.seed for each in spec.stored_systems(key)))
    return f"gave {many(keys.n, 'expression')} for each target{how}{_own_seeds(spec, seeds)}"


def _own_seeds(spec: Spec, seeds: Sequence[int | None]) -> str:
    return "" if seeds == spec.seeds else f", with {_seeds(seeds)}"


def _seeds(seeds: Iterable[int | None]) -> str:
    words = list(map(str, seeds))
    return f"the seed{'s' * (len(words) > 1)} {listed(words)}"
