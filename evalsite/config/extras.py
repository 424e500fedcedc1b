"""Telling someone how to add an optional part."""

import re
import shlex
import sys
from importlib.util import find_spec

# The libraries are named one by one: Refstudy is on no index, and its wheel or checkout may be gone.
EXTRAS = {
    "models": ["safetensors>=0.5", "torch>=2.6", "torchvision>=0.21"],
    "postgres": ["psycopg[binary]>=3.2"],
    "s3": ["django-storages[s3]>=1.14"],
    "transformers": ["refstudy[models]", "protobuf>=5", "sentencepiece>=0.2", "transformers>=5.27"],
}


def libraries_of(extra: str) -> list[str]:
    """List what an extra installs, with the libraries of any other extra that it brings."""
    found = []
    for each in EXTRAS[extra]:
        brought = re.fullmatch(r"refstudy\[(\w+)\]", each)
        found += libraries_of(brought[1]) if brought else [each]
    return found


def install_command(extra: str) -> str:
    """Installs into the environment that Refstudy runs in, whether or not that is activated."""
    pip = [sys.executable, "-m", "pip", "install"]
    uv = ["uv", "pip", "install", "--python", sys.executable]
    return shlex.join([*(pip if find_spec("pip") else uv), *libraries_of(extra)])


def install_advice(extra: str) -> str:
    return f"To add the extra [{extra}], run: {install_command(extra)}"


def has_transformers() -> bool:
    """Tell whether the extra [transformers] is installed, without importing it."""
    return all(find_spec(name) for name in ("sentencepiece", "torch", "torchvision", "transformers"))


INSTALL_TRANSFORMERS = f"Models from Hugging Face need Transformers. {install_advice('transformers')}"
