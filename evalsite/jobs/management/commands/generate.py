from argparse import ArgumentParser
from difflib import get_close_matches
from typing import Any

from evalsite.cli import commands
from evalsite.errors import InputError
from evalsite.jobs.foreground import Display, add_job_options, see_through
from evalsite.jobs.models import Speaker
from evalsite.jobs.submit_generation import ask_generation
from generators.rules.names import NAMES


class Command(commands.Command):
    help = "Describe every target of a split with a model or by rule, and store that as a system."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset")
        parser.add_argument("model", help=f"a trained model, or a rule-based speaker: {', '.join(NAMES)}")
        parser.add_argument("--split", required=True)
        parser.add_argument("--system", required=True, metavar="NAME")
        how = parser.add_mutually_exclusive_group()
        how.add_argument(
            "--decoder", metavar="SPEC", help="such as beam:width=5 or nucleus:q=0.3 (default: greedy)"
        )
        how.add_argument(
            "--sweep", action="store_true", help="the paper's 18 settings, as systems 'NAME SPEC'"
        )
        parser.add_argument("--n", type=int, help="expressions for each target (default: 1, or 5 in a sweep)")
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--trained-on", metavar="DATASET", help="if the model is another dataset's")
        parser.add_argument(
            "--fit-split", metavar="S", help="what a rule-based speaker is fitted on (default: train)"
        )
        parser.add_argument(
            "--replace", action="store_true", help="discard a system of this name that differs"
        )
        add_job_options(parser)

    def handle(self, *, dataset: str, model: str, split: str, system: str, **options: Any) -> str:
        trained = Speaker.objects.filter(dataset__name=options["trained_on"] or dataset, name=model)
        if model in NAMES and not trained.exists():
            return _by_rule(dataset, model, split, system, options)
        if not trained.exists() and (close := get_close_matches(model.lower(), NAMES, n=1)):
            raise InputError(f"There is no model {model!r}. Did you mean the rule-based speaker {close[0]}?")
        if options["fit_split"]:
            raise InputError(f"--fit-split is for the rule-based speakers ({', '.join(NAMES)}), not models.")
        how = {key: options[key] for key in ("n", "seed", "trained_on", "replace", "device", "queue")}
        decoder = options["decoder"]
        if decoder is None and not options["sweep"]:
            decoder = "greedy"
        return see_through(
            ask_generation(dataset, model, split, system, decoder=decoder, **how), options["queue"]
        )


def _by_rule(dataset: str, name: str, split: str, system: str, options: dict[str, Any]) -> str:
    from evalsite.jobs.rules import generate_by_rule

    if options["sweep"] or options["decoder"] is not None:
        raise InputError(f"{name} is a rule-based speaker, so it takes no --decoder or --sweep.")
    how = {key: options[key] for key in ("n", "seed", "fit_split", "trained_on") if options[key] is not None}
    display = Display()
    try:
        if options["queue"]:
            display.log(f"{name} needs no worker, so --queue is not needed: it runs here and now.")
        return generate_by_rule(
            dataset, name, split, system, **how, replace=options["replace"], observer=display
        )
    finally:
        display.bar.close()
