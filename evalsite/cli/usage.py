"""What `refstudy help` and `refstudy --version` print. Neither needs a home folder, so neither makes one."""

from analysis import __version__

VERSION = f"Refstudy {__version__}"

COMMANDS = {
    "The site": {
        "demo": "run the site with drawn scenes, studies and a game to try",
        "serve": "run the site",
        "signin": "print a link that signs someone in",
    },
    "Data": {
        "import_dataset": "import RefCOCO, its relatives or your own pictures",
        "fetch_pictures": "download just the COCO pictures that are needed",
        "import_outputs": "import a system's expressions",
        "import_scores": "import an outside score or a predicted box for each expression",
        "import_judgments": "import judgments that were collected elsewhere",
        "export_dataset": "write a dataset in the UNC layout",
        "export_outputs": "print a system's expressions as JSON",
    },
    "Systems": {
        "train": "train a neural speaker",
        "generate": "describe a split's targets with a model or by rule",
        "experiment": "run a file of models, systems, tables and figures",
        "job": "watch and steer training and generation",
        "score": "score systems against the references, and compare them",
        "analyse": "show which attributes people and systems mention",
        "examples": "draw chosen targets with each system's text, for a paper",
    },
    "People": {
        "plan": "say how large a study must be",
        "study": "create and run a study",
        "replicate": "open the same study as another lab's export",
        "game": "create and run a ReferIt game",
        "catalogue": "print the wording of workers' pages, to translate or correct it",
        "simulate": "rehearse a study with simulated workers",
        "recruit": "recruit and pay workers",
        "withdrawals": "say what was erased for those who withdrew, and what remains",
    },
    "Results": {
        "report": "print the results of a study or a game",
        "score_study": "have a model listener resolve a study's texts, for its report",
        "export": "write its data, tables and figures to a folder",
        "write_up": "print a draft methods paragraph and a datasheet",
    },
    "Tidying": {
        "list": "list the datasets, systems, models, studies and experiments",
        "rename": "rename one of them",
        "delete": "delete one of them, with its files",
        "archive": "take a finished study off the console's list",
    },
    "Upkeep": {
        "worker": "run queued jobs",
        "backup": "copy everything to one file, even while a study runs",
        "restore": "bring a backup back",
        "migrate": "upgrade the database, as any command does when it must",
        "check": "look for mistakes in the settings; --deploy for a public site",
    },
}


def overview(program: str) -> str:
    lines = [
        f"{VERSION}: human evaluation of referring expressions.",
        "",
        f"Usage: {program} COMMAND [OPTIONS]",
    ]
    for group, commands in COMMANDS.items():
        lines += ["", group, *(f"  {name:<18}{purpose}" for name, purpose in commands.items())]
    lines += [
        "",
        f"`{program} help COMMAND` gives a command's options.",
        "Everything is stored in ./refstudy-data, or in the folder that REFSTUDY_HOME names.",
    ]
    return "\n".join(lines)
