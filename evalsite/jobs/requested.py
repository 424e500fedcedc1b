"""Generating and scoring as a command or the library asks for them: by names, and seen to their end."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from analysis.messages import Option
from analysis.scores.report import ScoreReport
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.system_names import expand_systems
from evalsite.corpus.system_scores import score_systems, texts_to_score
from evalsite.errors import InputError
from evalsite.jobs.foreground import see_through
from evalsite.jobs.listeners.registry import find_listener
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.speakers.registry import find_speaker
from evalsite.jobs.submit import submit
from evalsite.jobs.submit_generation import generation_job
from evalsite.jobs.submit_listening import forecast_in_words, listening_job
from evalsite.jobs.tasks.generate import forecast_of

Say = Callable[[str], object]


def generate_system(
    dataset: str, model: str, split: str, system: str, say: Say, *, dry_run: bool = False, **options: Any
) -> str:
    """Describe a split with the named speaker, and give the outcome. `options` are `generation_job`'s."""
    speaker = find_speaker(find_dataset(options.get("trained_on") or dataset), model)
    if speaker.model:
        options["trained_on"] = None  # It has found the model, and says no more.
    for name, each in speaker.parameters.items():
        if each.read and options.get(name) is not None:
            options[name] = each.read(options[name])
    job = generation_job(speaker, dataset, split, system, **options)
    if dry_run:
        return f"{forecast_of(job)} Nothing was started.".lstrip()
    # A job that runs here says its own forecast first.
    if not job.foreground and (forecast := forecast_of(job)):
        say(forecast)
    return see_through(submit(job), not job.foreground)


class Listening(NamedTuple):
    """Which model listener is to score the systems too, if any, and how its job is run."""

    listener: str | None = None
    endpoint: str | None = None
    device: str = "auto"
    queue: bool = False
    dry_run: bool = False


def score_named(
    dataset: str, names: Sequence[str], split: str, optional: tuple[str, ...], how: Listening, say: Say
) -> ScoreReport | str:
    """Score the systems, sweeps and patterns of these names, or else say why there is no report now."""
    systems, scorer = expand_systems(found := find_dataset(dataset), names), None
    if how.listener:
        listener = find_listener(found, how.listener, how.endpoint)
        resolver = Resolver(listener, found, texts_to_score(found, systems, split))
        if unfinished := _listen(resolver, systems, split, how, say):
            return unfinished
        scorer = found.scorers.get(key=resolver.key)
    elif given := [name for name in ("endpoint", "queue", "dry_run") if getattr(how, name)]:
        raise InputError(Option(given[0]), " goes with ", Option("listener"), ".")
    say(f"Scoring {', '.join(systems)} on {split} ...")
    return score_systems(dataset, systems, split, optional, listener=scorer)


def _listen(resolver: Resolver, systems: list[str], split: str, how: Listening, say: Say) -> str:
    """Have the listener resolve what it has not yet, or else say why there is no report now."""
    if resolver.can_score and not resolver.pending and not how.dry_run:
        return ""
    title = f"Score {', '.join(systems)} on {resolver.dataset} {split}"
    job = listening_job(resolver, title, {"names": systems, "split": split}, how.device, how.queue)
    if how.dry_run:
        return f"{forecast_in_words(resolver)} Nothing was started."
    if how.queue:
        return f"{forecast_in_words(resolver)} {see_through(submit(job), True)} Then score again."
    say(see_through(submit(job), False))
    return ""
