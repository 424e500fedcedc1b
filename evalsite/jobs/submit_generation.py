"""Asking a speaker to describe a split. All that is quick to check is checked before a job is stored."""

from collections.abc import Sequence
from typing import Any

from analysis.messages import Option
from evalsite.corpus.lookup import find_dataset, require_split
from evalsite.corpus.names import check_system_name
from evalsite.errors import InputError
from evalsite.jobs.listeners.registry import is_served
from evalsite.jobs.listeners.rerank import asked_reranking
from evalsite.jobs.models import Job
from evalsite.jobs.speakers.base import Speaker
from evalsite.jobs.speakers.registry import every_registered
from evalsite.jobs.submit import blaming, require_runner, training_in_the_way
from evalsite.jobs.tasks.generate import name_taken, read_request
from generators.decoders import TABLE_8, Decoder, parse_decoder

SWEEP_SET_SIZE = 5
MOST_EXPRESSIONS = MOST_PREVIEWED = 100


def generation_job(
    speaker: Speaker,
    dataset: str,
    split: str,
    system: str,
    *,
    decoder: str | None = None,
    sweep: bool = False,
    varied: Sequence[str] = (),
    n: int | None = None,
    seed: int = 1,
    replace: bool = False,
    preview: int | None = None,
    rerank: str | None = None,
    keep: int | None = None,
    rerank_endpoint: str | None = None,
    device: str = "auto",
    queue: bool = False,
    **options: str | None,
) -> Job:
    """Check a request, and give its job for `submit`. `options` are the values of speakers' parameters.

    `varied` gives the SPECs of a sweep other than the paper's.
    """
    swept = [parse_decoder(spec) for spec in varied] or (list(TABLE_8) if sweep else [])
    if speaker.needs_torch:
        require_runner(queue)
    found = find_dataset(dataset)
    with blaming("split"):
        require_split(found, split)
    if n is None:
        n = SWEEP_SET_SIZE if sweep else 1
    if not 1 <= n <= MOST_EXPRESSIONS:
        raise InputError(Option("n"), f" must be from 1 to {MOST_EXPRESSIONS}.")
    if preview is not None and not 1 <= preview <= MOST_PREVIEWED:
        raise InputError(Option("preview"), f" must be from 1 to {MOST_PREVIEWED}.")
    if rerank and is_served(rerank) and not rerank_endpoint:
        rerank_endpoint = (
            options.get("endpoint") if "endpoint" in speaker.parameters else options.pop("endpoint", None)
        )
    reranking = asked_reranking(found, split, n, rerank, keep, rerank_endpoint)
    if needs_torch := speaker.needs_torch or bool(reranking and reranking.listener.needs_torch):
        require_runner(queue)
    asked: dict[str, Any] = {"dataset": found.name, "split": split, "n": n, "seed": seed, "replace": replace}
    asked |= {"preview": preview} if preview else {}
    asked |= {"device": device} if needs_torch else {}
    asked |= reranking.arguments if reranking else {}
    asked |= {} if speaker.model else {"speaker": speaker.name}
    asked |= _own_options(speaker, options) | {"systems": _systems(speaker, system, decoder, swept, n)}
    after = training_in_the_way(speaker.model, queue)
    with blaming("split"):
        _, origins = read_request(speaker, asked)
    for taken in found.systems.filter(name__in=[] if replace or preview else origins).order_by("pk"):
        if (
            not ({"reranked_by": None} | origins[taken.name]).items()
            <= ({"reranked_by": None} | taken.origin).items()
        ):
            raise name_taken(taken, origins[taken.name])
    verb = "Preview" if preview else "Sweep" if swept else "Generate"
    return Job(
        kind=Job.Kind.GENERATE,
        title=f"{verb} {system} with {speaker.name} on {found} {split}",
        arguments=asked,
        model=speaker.model,
        needs_torch=needs_torch,
        after=after,
        foreground=not queue,
    )


def _own_options(speaker: Speaker, options: dict[str, str | None]) -> dict[str, Any]:
    """Give the values of the speaker's parameters, and refuse a value for another's."""
    for name in options:
        if options[name] and name not in speaker.parameters:
            takers = [each for each in every_registered() if name in each.parameters]
            kinds = " and ".join(dict.fromkeys(f"{each.kind}s" for each in takers))
            names = ", ".join(each.name + "MODEL" * bool(each.prefix) for each in takers)
            other = speaker.name if speaker.prefix else f"{speaker.kind}s"
            raise InputError(Option(name), f" is for the {kinds} ({names}), not {other}.")
    return {name: options.get(name) or None for name in speaker.parameters}


def _systems(
    speaker: Speaker, system: str, decoder: str | None, sweep: list[Decoder], n: int
) -> list[list[str]]:
    """Give each system's name and SPEC. A sweep names them `system` and then the SPEC."""
    if speaker.decodes:
        decoders = sweep or [parse_decoder("greedy" if decoder is None else decoder)]
        for each in decoders:
            if speaker.decoder_names and each.name not in speaker.decoder_names:
                lack = f" needs {each.name}, but {speaker.name} has only {', '.join(speaker.decoder_names)}."
                raise InputError(Option("sweep" if sweep else "decoder"), lack)
            each.check(n)
        systems = [[f"{system} {each}" if sweep else system, str(each)] for each in decoders]
    elif sweep or decoder is not None:
        refusal = f"{speaker.name} is a {speaker.kind}, so it takes no "
        raise InputError(refusal, Option("decoder"), " or ", Option("sweep"), ".")
    else:
        systems = [[system, ""]]
    with blaming("system"):
        for name in (system, *dict(systems)):
            check_system_name(name)
    return systems
