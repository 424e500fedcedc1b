"""Finding a vision-language model's files, on the Hugging Face Hub or in a folder. No code is fetched."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import errors, hf_hub_download, snapshot_download
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    MODEL_MAPPING_NAMES,
)

from generators.errors import GeneratorError

WEIGHTS = "model*.safetensors"
FILES = [WEIGHTS, "*.json", "*.jinja", "*.model", "*.txt"]


class Files(NamedTuple):
    folder: Path
    revision: str
    """The commit on the Hub, or for a folder a digest of its files."""


def find_files(model: str, revision: str | None = None) -> Files:
    """Give the files of OWNER/MODEL, which are downloaded once, or of the folder at an absolute path."""
    local = Path(model).is_absolute()
    folder = Path(model) if local else _download(model, revision)
    _check_kind(model, folder / "config.json")
    if not any(folder.glob(WEIGHTS)):
        raise GeneratorError(f"{model} has no safetensors weights. Other formats can run code when loaded.")
    return Files(folder, _digest(folder) if local else folder.name)


def _download(model: str, revision: str | None) -> Path:
    try:
        config = Path(hf_hub_download(model, "config.json", revision=revision))
        _check_kind(model, config)  # before gigabytes are fetched
        return Path(snapshot_download(model, revision=config.parent.name, allow_patterns=FILES))
    except errors.GatedRepoError as error:
        raise GeneratorError(
            f"{model} is gated. Accept its terms on its page at huggingface.co, and set HF_TOKEN."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise GeneratorError(f"{model} has no revision {revision!r}.", field="revision") from error
    except errors.RepositoryNotFoundError as error:
        raise GeneratorError(
            f"Hugging Face has no model {model}. Check the name, or set HF_TOKEN if it is private."
        ) from error
    except errors.RemoteEntryNotFoundError as error:
        raise GeneratorError(f"{model} has no config.json, so Transformers cannot load it.") from error
    except errors.LocalEntryNotFoundError as error:
        raise GeneratorError(
            f"{model} is not on this machine, and cannot be fetched. Check its name, and the connection to "
            "Hugging Face."
        ) from error
    except (OSError, errors.HfHubHTTPError, errors.HFValidationError) as error:
        raise GeneratorError(f"Cannot download {model} from Hugging Face: {error}") from error


def _check_kind(model: str, config: Path) -> None:
    try:
        kind = str(json.loads(config.read_bytes())["model_type"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise GeneratorError(f"{model} has no config.json that names a model_type.") from error
    if kind in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
        return
    if kind in MODEL_MAPPING_NAMES:
        raise GeneratorError(f"{model} is a {kind} model, which cannot write about a picture.")
    raise GeneratorError(
        f"{model} is a {kind} model, which this Transformers lacks, and a model's own code is never run. "
        "Upgrade Transformers, or put the model behind a chat server and use openai:MODEL."
    )


def _digest(folder: Path) -> str:
    whole = hashlib.sha256()
    for path in sorted({path for pattern in FILES for path in folder.glob(pattern)}):
        with path.open("rb") as file:
            whole.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{whole.hexdigest()}"
