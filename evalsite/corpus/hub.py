"""Fetching a dataset's parquet files from the Hugging Face hub, into the hub's own cache."""

import re
from pathlib import Path

from evalsite.corpus.readers.parquet import parquet_files
from evalsite.errors import InputError

# Path() leaves one of the two slashes.
NAME = re.compile(r"hf://?(?:datasets/)?(?P<repository>[\w.-]+/[\w.-]+)(?:@(?P<revision>\w[\w.-]*))?/?")


def on_disk(path: Path | str) -> Path:
    """The folder that hf://OWNER/REPO[@REVISION] has been fetched into. Any other path is left as it is."""
    if not (given := str(path).replace("\\", "/")).startswith("hf:/"):
        return Path(path)
    if not (named := NAME.fullmatch(given)):
        raise InputError("Name a dataset on the hub as hf://OWNER/REPO, such as hf://jxu124/refcoco.")
    folder = _download(named["repository"], named["revision"])
    if not parquet_files(folder):
        raise InputError(
            f"hf://{named['repository']} has no parquet files. If it has the dataset in another format, "
            "download that and give its path."
        )
    return folder


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import errors, snapshot_download

    name = f"hf://{repository}"
    try:
        return Path(
            snapshot_download(repository, repo_type="dataset", revision=revision, allow_patterns="*.parquet")
        )
    except errors.HFValidationError as error:
        raise InputError(f"{name}: this cannot be the name of a dataset on the hub.") from error
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{name} has no revision {revision}.") from error
    except errors.RepositoryNotFoundError as error:
        raise InputError(
            f"{name}: the hub has no such dataset, or it is private or gated. Check the name; "
            "to sign in, set HF_TOKEN."
        ) from error
    # Which HTTP library's errors come through depends on the version of huggingface_hub.
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"{name} could not be fetched ({cause}). Check the connection and run this again: finished "
            "files are kept. Offline, copy its .parquet files here and give their folder."
        ) from error
