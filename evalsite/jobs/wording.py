"""An import's messages, for someone who has a form and no command line."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

ON_A_PAGE = {
    "A game can collect them: `refstudy game create FILE`.": "A game can collect them.",
    "run this again with --images DIR": "import it again under the same name, with its pictures",
    "`fetch_pictures` downloads COCO's.": "COCO's can be downloaded from its page.",
    "; run this again with -v 2 to list them all": ", which the log lists",
    "with --scheme ": "with the split scheme ",
    "Choose --scheme from": "Choose the split scheme from",
    ": --scheme ": ": the split scheme ",
    "--images ": "",
    "Choose --part from": "Put one of these in “Which dataset”",
    "--part": "“Which dataset”",
    "--boxes": "“Boxes”",
    "--split": "“Split”",
    "--format": "“Format”",
    "--id-column": "“Id column”",
    "--text-column": "“Text column”",
    "--ids": "“Kind of id”",
    "or add --replace": "or tick “Replace different text”",
}


def for_a_page(message: str, roots: Sequence[Path] = ()) -> str:
    """Names fields in place of flags, and a file under `roots` as the user knows it."""
    for root in roots:
        message = message.replace(f"{root}{os.sep}", "").replace(str(root), "The upload")
    return re.sub("|".join(map(re.escape, ON_A_PAGE)), lambda found: ON_A_PAGE[found[0]], message)
