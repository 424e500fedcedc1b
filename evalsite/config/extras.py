"""Telling someone how to add an optional part."""

import shlex
import sys
from importlib.util import find_spec

# The libraries are named one by one: Refstudy is on no index, and its wheel or checkout may be gone.
EXTRAS = {
    "models": ["safetensors>=0.5", "torch>=2.6", "torchvision>=0.21"],
    "postgres": ["psycopg[binary]>=3.2"],
    "s3": ["django-storages[s3]>=1.14"],
}


def install_command(extra: str) -> str:
    """Installs into the environment that Refstudy runs in, whether or not that is activated."""
    pip = [sys.executable, "-m", "pip", "install"]
    uv = ["uv", "pip", "install", "--python", sys.executable]
    return shlex.join([*(pip if find_spec("pip") else uv), *EXTRAS[extra]])


def install_advice(extra: str) -> str:
    return f"To add the extra [{extra}], run: {install_command(extra)}"
