"""Reading an experiment file, with errors that name the key. Nothing here needs the database."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from analysis.messages import Message, Option, UserError, message_of
from evalsite.crowd.design import registered
from evalsite.crowd.design_file import explain, keys_in
from evalsite.errors import InputError
from evalsite.experiments.outputs import FIGURES, TABLES
from evalsite.experiments.parts import ModelKeys, Range, SystemKeys
from evalsite.experiments.spec import Spec
from evalsite.jobs.speakers.registry import registered as registered_speaker
from generators.decoders import parse_decoder
from generators.settings import Settings

LARGEST = 2**20
MOST_STORED = 10_000
"""Of models and systems together."""


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return text_of(file.read(LARGEST + 1))
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error


def text_of(content: str | bytes) -> str:
    """Give a file's content as text, once it has been seen to be TOML."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if len(data) > LARGEST:
        raise InputError("This is larger than 1 MB, so it is no experiment file.")
    keys_in(data)
    return data.decode("utf-8-sig")


def parse(content: str | bytes) -> Spec:
    keys = keys_in(text_of(content).encode())
    if "task" in keys and "datasets" not in keys:
        raise InputError("This is a study's or a game's file. In an experiment, it goes under [[studies]].")
    try:
        spec = Spec.model_validate(keys)
    except ValidationError as error:
        raise InputError(Message(" ").join(_explained(each, keys) for each in error.errors()[:5])) from error
    for key, model in spec.models.items():
        with naming(f"models.{key}"):
            _check_model(spec, key, model)
    for key in spec.models:
        with naming(f"models.{key}"):
            _require_seeds(spec, spec.models[key].start, spec.seeds_of(key))
    for key, system in spec.systems.items():
        with naming(f"systems.{key}"):
            _check_system(spec, system)
    _check_whole(spec)
    return spec


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Say where in the file an error arose, and call an option by its key there in place of its flag."""
    try:
        yield
    except UserError as error:
        parts = (part.name if isinstance(part, Option) else part for part in message_of(error).parts)
        raise InputError(f"{place}: ", *parts) from error


def require_key(noun: str, name: object, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        close = get_close_matches(str(name), known, n=1)
        others = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}." * bool(known)
        raise InputError(f"There is no {noun} {name!r}. {others}".strip())


def _explained(problem: ErrorDetails, keys: Mapping[str, Any]) -> Message:
    path = tuple(part for part in problem["loc"] if part != "[key]")
    known = _keys_under(path, keys) if problem["type"] == "extra_forbidden" else []
    section = "".join(f" #{part + 1}" if isinstance(part, int) else f".{part}" for part in path[:-1])
    return Message(f"{section[1:]}: " * bool(section), explain(problem | {"loc": path[-1:]}, known))


def _keys_under(path: tuple[int | str, ...], keys: Mapping[str, Any]) -> list[str]:
    """List the keys that the section of this path can have, however deep."""
    section = str(path[0])
    if len(path) == 1:
        return list(Spec.model_fields)
    if kinds := {"tables": TABLES, "figures": FIGURES}.get(section):
        return _keys_of(registered(kinds, "kind", keys[section][path[1]]["kind"]))
    return _keys_of(Range if "vary" in path[2:-1] else Spec.model_fields[section].annotation)


def _keys_of(kind: Any) -> list[str]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = kind.model_fields.items()
        return [key for name, field in fields for key in (field.alias or name, *_keys_of(field.annotation))]
    return [key for inner in get_args(kind) for key in _keys_of(inner)]


def _check_model(spec: Spec, key: str, model: ModelKeys) -> None:
    for name in model.settings:
        if name == "seed":
            raise InputError("Give seeds = [...] in place of seed.")
        require_key("key", name, ["from", "seeds", *Settings.model_fields])
    if (weights := model.settings.get("weights")) and not str(weights).startswith(("/", "~/")):
        raise InputError("weights must be a full path, since a worker may run in another folder.")
    if model.start:
        require_key("model", model.start, spec.models)
    chain = [key]
    while chain[-1] in spec.models and (start := spec.models[chain[-1]].start):
        if start in chain:
            raise InputError(f"from leads in a circle: {', '.join([*chain, start])}.")
        chain.append(start)


def _require_seeds(spec: Spec, model: str | None, seeds: list[int]) -> None:
    if model and (lacking := [seed for seed in seeds if seed not in spec.seeds_of(model)]):
        raise InputError(f"The model {model} is not trained with the seed {lacking[0]}. Add it to its seeds.")


def _check_system(spec: Spec, system: SystemKeys) -> None:
    if sum(map(bool, (system.model, system.speaker, system.imported))) != 1:
        raise InputError("Give one of model, speaker and imported.")
    if system.imported and (idle := sorted(system.model_fields_set - {"imported"})):
        raise InputError(f"An imported system has its texts already, so leave out {idle[0]}.")
    if system.model:
        require_key("model", system.model, spec.models)
        _require_seeds(spec, system.model, system.seeds or [])
    parameters = registered_speaker(system.speaker).parameters if system.speaker else {}
    for name in system.options:
        require_key("option", name, parameters)
    if system.decoder is not None:
        parse_decoder(system.decoder)
    elif system.vary:
        raise InputError("vary needs a decoder, whose parameter it varies.")
    decoders = [decoder for _, decoder in system.decoders()]
    if len(set(decoders)) < len(decoders):
        raise InputError("Two values of vary give the same decoder.")


def _check_whole(spec: Spec) -> None:
    for number, study in enumerate(spec.studies, start=1):
        if not isinstance(study.get("name"), str):
            raise InputError(f"studies #{number}: name: this key is required, and must be text.")
    names = {
        "datasets": [each.name for each in spec.datasets],
        "tables, figures or studies": spec.part_names,
    }
    for what, given in names.items():
        if twice := [name for name, count in Counter(given).items() if count > 1]:
            raise InputError(f"Two {what} have the name {twice[0]!r}.")
    for output in spec.outputs:
        with naming(output.name):
            for key in output.needs().systems:
                require_key("system", key, spec.systems)
            for key in output.needs().models:
                require_key("model", key, spec.models)
    stored = sum(map(len, [*map(spec.stored_models, spec.models), *map(spec.stored_systems, spec.systems)]))
    if (stored := stored * len(spec.datasets)) > MOST_STORED:
        raise InputError(f"This would make {stored:,} models and systems. The limit is {MOST_STORED:,}.")
