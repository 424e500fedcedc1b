"""A model's folder. Tensor files are named for their content and never change; replacing model.json, which
names them, is the one step that moves the folder from one consistent state to the next."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
from torch import Tensor

from generators.errors import GeneratorError
from generators.manifest import NAME, Best, Manifest, read_manifest

KINDS = ("weights", "state")


def write_tensors(folder: Path, kind: str, tensors: Mapping[str, Tensor]) -> str:
    """Their sha256. The caller holds the folder's lock."""
    copies = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    content = safetensors.torch.save(copies)
    digest = hashlib.sha256(content).hexdigest()
    _replace(_path(folder, kind, digest), content)
    return digest


def read_tensors(folder: Path, kind: str, digest: str) -> dict[str, Tensor]:
    path = _path(folder, kind, digest)
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise GeneratorError(f"{path}: the file is missing.") from None
    if hashlib.sha256(content).hexdigest() != digest:
        raise GeneratorError(f"{path}: the file is damaged; its sha256 is not the one in {NAME}.")
    return safetensors.torch.load(content)


def commit(folder: Path, manifest: Manifest) -> None:
    """The caller holds the folder's lock."""
    _replace(folder / NAME, manifest.model_dump_json(indent=1).encode())
    named = (manifest.best.checkpoint if manifest.best else None, manifest.state)
    for kind, digest in zip(KINDS, named, strict=True):
        for path in folder.glob(f"{kind}-{'[0-9a-f]' * 16}.safetensors"):
            if digest is None or path != _path(folder, kind, digest):
                path.unlink()


def read_best(folder: Path) -> tuple[Manifest, Best, dict[str, Tensor]]:
    """Needs no lock, so a model can speak while it is being trained."""
    while True:
        manifest = read_manifest(folder)
        if manifest is None or manifest.best is None:
            raise GeneratorError(f"{folder}: there is no model here that has finished an epoch of training.")
        try:
            return manifest, manifest.best, read_tensors(folder, "weights", manifest.best.checkpoint)
        except GeneratorError:
            # Training may have put better weights in their place between the two reads.
            if read_manifest(folder) == manifest:
                raise


def _path(folder: Path, kind: str, digest: str) -> Path:
    return folder / f"{kind}-{digest[:16]}.safetensors"


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name("partial.tmp")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
    if os.name == "posix":
        directory = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
