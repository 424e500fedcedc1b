from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.crowd.design_file import read_catalogue
from evalsite.crowd.languages import SHIPPED
from evalsite.crowd.languages.catalogue import checked_code
from evalsite.crowd.languages.designs import notes_on
from evalsite.crowd.languages.po import po_text
from evalsite.errors import InputError


class Command(commands.Command):
    help = "Print the wording of workers' pages as a .po file to translate or correct, or check such a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        codes = (
            f"a code; {', '.join(SHIPPED)} give our model-translated catalogue, and any other an empty one"
        )
        parser.add_argument("language", nargs="?", help=codes)
        parser.add_argument("--check", type=Path, metavar="FILE", help="check your own catalogue instead")

    def handle(self, *, language: str | None, check: Path | None, **_: Any) -> str:
        try:
            language = language and checked_code(language)
        except ValueError as error:
            raise InputError(f"{error}.") from error
        if check is None:
            return po_text(language)
        if not language:
            raise InputError(f"Give its language too, as in `catalogue pt --check {check}`.")
        catalogue = read_catalogue(check, language)
        notes = notes_on({"language": language, "catalogue": catalogue})
        count = f"The catalogue can be used. Translations: {len(catalogue['texts']):,}."
        return "\n".join([count, *(f"Note: {note}" for note in notes)])
