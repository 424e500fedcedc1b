"""The job that has any speaker describe a split. It keeps each system true to one origin."""

from collections.abc import Callable, Mapping
from typing import Any

from analysis.messages import Message, Option, Remedy, message_of
from analysis.writeup.origins import TALLIES
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.models import System
from evalsite.corpus.outputs import TextConflict, store_outputs
from evalsite.errors import InputError
from evalsite.jobs.examples import count_pictured, examples_of
from evalsite.jobs.listeners.rerank import Reranking, reranking_in
from evalsite.jobs.models import Job
from evalsite.jobs.speakers.base import Request, Speaker
from evalsite.jobs.speakers.registry import registered
from evalsite.jobs.speakers.trained import TrainedSpeaker
from generators.examples import Example, Spoken
from generators.observer import Observer
from generators.seeds import seed_from

REPLACE = Option("replace", "Replace a system of this name")
_OR_REPLACE = Message(", or ", Remedy("add ", "tick "), REPLACE, ".")


def generate(job: Job, observer: Observer) -> Callable[[], str]:
    asked, speaker = job.arguments, _speaker_of(job)
    request, origins = read_request(speaker, asked)
    dataset, reranking = request.dataset, reranking_in(request.dataset, asked)
    # Counted first, so that a picture which comes meanwhile is never taken for one that it had.
    pictured = [count_pictured(*each) for each in speaker.looks_at(request)]
    examples = _examples(speaker, reranking, request, asked.get("preview"), observer)
    if forecast := _forecast(speaker, reranking, examples, request):
        observer.log(forecast)
    spoken = speaker.speak(examples, request, observer)
    if reranking:
        spoken = reranking.apply(spoken, dataset, request.device, observer)
    if asked.get("preview"):
        return _previewed(list(origins), spoken, observer)

    def store() -> str:
        tallies = spoken.tallies or [{}] * len(origins)
        for (name, known), sets, tally in zip(origins.items(), spoken.sets, tallies, strict=True):
            origin = {**known, **spoken.origin}
            if (system := dataset.systems.filter(name=name).first()) and _deciding(system) != origin:
                if not asked["replace"]:
                    raise name_taken(system, origin)
                # It goes whole, since its other splits would not match.
                system.delete()
            try:
                store_outputs(dataset, name, sets, asked["replace"], origin)
            except TextConflict as error:
                raise InputError(message_of(error), " Choose another system name", _OR_REPLACE) from error
            _keep_counts(dataset.systems.get(name=name), request.split, tally, pictured)
        first, *others = origins
        made = f"{len(origins)} systems, {first!r} to {others[-1]!r}" if others else f"the system {first!r}"
        kept = f"the best {reranking.keep} of {request.n}" if reranking else request.n
        stored = f"Stored {made}: {kept} for each of {len(spoken.sets[0]):,} targets of {request.split}."
        return Message(" ").join([stored, *spoken.notes])

    return store


def forecast_of(job: Job) -> str:
    """Say what a job would cost, or nothing if its speaker is free."""
    speaker = _speaker_of(job)
    reranking = reranking_in(find_dataset(job.arguments["dataset"]), job.arguments)
    if type(speaker).forecast is Speaker.forecast and not (reranking and reranking.listener.takes_endpoint):
        return ""  # Reading a large split would take seconds.
    request, _ = read_request(speaker, job.arguments)
    examples = _examples(speaker, reranking, request, job.arguments.get("preview"), Observer())
    return _forecast(speaker, reranking, examples, request)


def _forecast(
    speaker: Speaker, reranking: Reranking | None, examples: list[Example], request: Request
) -> str:
    listening = reranking.forecast(len(examples) * request.n * len(request.decoders)) if reranking else ""
    return " ".join(filter(None, [speaker.forecast(examples, request), listening]))


def _speaker_of(job: Job) -> Speaker:
    return TrainedSpeaker(job.model) if job.model else registered(job.arguments["speaker"])


def _examples(
    speaker: Speaker, reranking: Reranking | None, request: Request, preview: int | None, observer: Observer
) -> list[Example]:
    """Give the targets to describe. A preview takes the same scattered few each time."""
    every = examples_of(request.dataset, request.split)
    needs_pictures = speaker.needs_pictures or (reranking and reranking.listener.needs_pictures)
    usable = [each for each in every if each.picture or not needs_pictures]
    if lacking := len(every) - len(usable):
        observer.log(f"Left out {lacking:,} of {len(every):,} targets of {request.split}: no picture.")
    return sorted(usable, key=lambda each: seed_from(each.id))[:preview] if preview else usable


def _previewed(names: list[str], spoken: Spoken, observer: Observer) -> Callable[[], str]:
    for name, sets in zip(names, spoken.sets, strict=True):
        for target, texts in sets.items():
            observer.log(f"{name}, target {target}: {' | '.join(text or '(empty)' for text in texts)}")
    said = f"Previewed {len(spoken.sets[0]):,} targets in the job's log, and stored no system."
    return lambda: Message(" ").join([said, *spoken.notes])


def _deciding(system: System) -> dict[str, Any]:
    return {key: value for key, value in system.origin.items() if key != TALLIES}


def _keep_counts(system: System, split: str, tally: Mapping[str, Any], pictured: list[int]) -> None:
    if tally:
        system.origin[TALLIES] = {**system.origin.get(TALLIES, {}), split: tally}
    if pictured:
        system.pictured[split] = sum(pictured)
    system.save(update_fields=["origin", "pictured"])


def read_request(speaker: Speaker, asked: Mapping[str, Any]) -> tuple[Request, dict[str, dict[str, Any]]]:
    """Give the request in a job's arguments, and by name each system's origin as far as it is known yet."""
    request = Request(
        dataset=find_dataset(asked["dataset"]),
        decoders=[spec for _, spec in asked["systems"]],
        device=asked.get("device", "cpu"),
        options={name: asked.get(name) for name in speaker.parameters},
        **{key: asked[key] for key in ("split", "n", "seed")},
    )
    made, drawn = speaker.origin(request), {"n": request.n, "seed": request.seed}
    if reranking := reranking_in(request.dataset, asked):
        drawn |= reranking.origin
    origins = {name: made | ({"decoder": spec} if spec else {}) | drawn for name, spec in asked["systems"]}
    return request, origins


def name_taken(system: System, origin: Mapping[str, Any]) -> InputError:
    """Give the error that says how a system's own origin differs from this one."""
    differing = [key for key in origin if system.origin.get(key) != origin[key]]
    differing += ["reranker"] * ("reranker" in system.origin.keys() - origin.keys())
    makers = {"model", "speaker"} & system.origin.keys()
    if not makers:
        how = "was imported"
    elif makers & origin.keys():
        how = f"has another {' and '.join(differing[:2])}"
    else:
        how = f"was generated by {system.origin[makers.pop()]}"
    said = f"The system {system.name!r} exists and {how}. Choose another name"
    return InputError(said, _OR_REPLACE, field="system")
