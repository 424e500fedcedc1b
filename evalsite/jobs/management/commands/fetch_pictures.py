from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.cli.commands import confirm
from evalsite.corpus import coco_download
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.models import Dataset
from evalsite.crowd.design_file import read_keys
from evalsite.crowd.lifecycle import with_systems_named
from evalsite.crowd.subjects import kind_for
from evalsite.errors import InputError


class Command(commands.Command):
    help = "Download just the COCO pictures that a study, a game or a split needs. Run it again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", metavar="FILE|DATASET", help="a study or game file, or a dataset's name")
        parser.add_argument(
            "--split", action="append", dest="splits", metavar="SPLIT", help="of DATASET; may be repeated"
        )
        parser.add_argument(
            "--from", dest="source", metavar="URL", default=coco_download.COCO, help="(default: %(default)s)"
        )
        parser.add_argument("--yes", action="store_true", help="do not ask first")

    def handle(self, *, what: str, splits: list[str] | None, source: str, yes: bool, **_: Any) -> str:
        source = coco_download.checked_source(source)
        is_file = what.lower().endswith(".toml") or Path(what).is_file()
        if is_file and not Dataset.objects.filter(name=what).exists():
            if splits:
                raise InputError(f"{what} names its own splits, so leave out --split.")
            dataset, needed = _of_file(Path(what))
        else:
            dataset = find_dataset(what)
            needed = coco_download.pictures_of(dataset, splits or [])
        missing = coco_download.lacking(dataset, needed)
        if not missing:
            return f"{dataset} has every picture that is needed ({len(needed):,}); nothing was downloaded."
        self.stderr.style_func = None
        self.stderr.write(f"Pictures needed: {len(needed):,}. To download from {source}: {len(missing):,}.")
        confirm("Download them?", yes)
        coco_download.fetch_pictures(missing, source)
        return f"Attached {len(missing):,} to {dataset}, which now has every picture that is needed."


def _of_file(file: Path) -> tuple[Dataset, set[int]]:
    try:
        keys = read_keys(file)
        kind = kind_for(keys)
        plan = kind.plan_with_every_picture(with_systems_named(kind.design(keys)))
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return plan.dataset, plan.pictures
