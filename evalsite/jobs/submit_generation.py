"""Asking for a model's expressions."""

from evalsite.corpus.lookup import find_dataset, require_split
from evalsite.corpus.names import check_system_name
from evalsite.errors import InputError
from evalsite.jobs.models import Job
from evalsite.jobs.origins import make_room, origin_of
from evalsite.jobs.submit import find_speaker, require_pictures, require_runner, submit, training_in_the_way
from evalsite.storage.database import writing
from generators.decoders import TABLE_8, parse_decoder
from generators.settings import Settings

SWEEP_SET_SIZE = 5
MOST_EXPRESSIONS = 100


def ask_generation(
    dataset_name: str,
    model: str,
    split: str,
    system: str,
    *,
    decoder: str | None,
    n: int | None = None,
    seed: int = 1,
    trained_on: str | None = None,
    replace: bool = False,
    device: str = "auto",
    queue: bool = False,
) -> Job:
    """With no `decoder`, Table 8's sweep: a system for each setting, named `system` and then its SPEC."""
    require_runner(queue)
    dataset = find_dataset(dataset_name)
    require_split(dataset, split)
    speaker = find_speaker(find_dataset(trained_on) if trained_on else dataset, model)
    require_pictures(Settings.model_validate(speaker.settings), dataset, split)
    if n is None:
        n = SWEEP_SET_SIZE if decoder is None else 1
    if not 1 <= n <= MOST_EXPRESSIONS:
        raise InputError(f"--n must be from 1 to {MOST_EXPRESSIONS}.")
    check_system_name(system)
    decoders = (
        {f"{system} {each}": each for each in TABLE_8}
        if decoder is None
        else {system: parse_decoder(decoder)}
    )
    after = training_in_the_way(speaker, queue)
    checkpoint = speaker.summary["checkpoint"] if speaker.summary else None
    for name, each in decoders.items():
        check_system_name(name)
        each.check(n)
        if not replace:
            make_room(dataset, name, origin_of(speaker, checkpoint, str(each), n, seed), replace=False)
    arguments = {
        "dataset": dataset.name,
        "split": split,
        "n": n,
        "seed": seed,
        "replace": replace,
        "device": device,
    }
    arguments["systems"] = [[name, str(each)] for name, each in decoders.items()]
    title = f"{'Sweep' if decoder is None else 'Generate'} {system} with {model} on {dataset} {split}"
    with writing():
        return submit(Job.Kind.GENERATE, title, speaker, arguments, after, queue)
