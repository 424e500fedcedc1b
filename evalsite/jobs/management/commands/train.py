from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from evalsite.cli import commands
from evalsite.jobs.foreground import add_job_options, see_through
from evalsite.jobs.submit_training import ask_training
from generators.settings import Settings, type_of


class Command(commands.Command):
    help = "Train a speaker or a listener. The same command again resumes it, and with more --epochs goes on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset")
        parser.add_argument("model", help="a name for it")
        parser.add_argument(
            "--from",
            dest="start",
            metavar="MODEL",
            help="fine-tune this speaker, or add SigLIP to this listener",
        )
        parser.add_argument(
            "--from-dataset",
            dest="start_dataset",
            metavar="DATASET",
            help="that listener's, if it is another",
        )
        parser.add_argument("--train-split", metavar="SPLIT", help="default: train")
        parser.add_argument("--val-split", metavar="SPLIT", help="chooses the best checkpoint; default: val")
        add_job_options(parser)
        group = parser.add_argument_group("settings", "What is not given comes from the preset.")
        for name, field in Settings.model_fields.items():
            text = (field.description or "").replace("%", "%%")
            kind, choices = type_of(name)
            how: Any = {"type": kind, "choices": choices or None}
            parsing = {"action": BooleanOptionalAction} if kind is bool else how
            group.add_argument(f"--{name.replace('_', '-')}", help=text, **parsing)

    def handle(self, *, dataset: str, model: str, **options: Any) -> str:
        given = {name: options[name] for name in Settings.model_fields if options[name] is not None}
        keys = ("start", "start_dataset", "train_split", "val_split", "device", "queue")
        how = {key: options[key] for key in keys}
        return see_through(ask_training(dataset, model, given, **how), options["queue"])
