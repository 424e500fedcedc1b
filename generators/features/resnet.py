"""He, Zhang, Ren and Sun (2016), "Deep residual learning for image recognition", as a fixed extractor."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from PIL import Image

from analysis.messages import Message, Option
from generators.devices import Room
from generators.errors import GeneratorError
from generators.features.extraction import BATCH, Workplace, padded
from generators.settings import Settings

REPOSITORIES = {name: f"timm/{name}.a1_in1k" for name in ("resnet18", "resnet50", "resnet152")}
CHANNELS = {"resnet18": 512, "resnet50": 2048, "resnet152": 2048}
SIDE, GRID = 224, 7
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class ResNet:
    """Fetches and loads its weights only when asked to look. `digest` is what they must be, if known."""

    def __init__(self, settings: Settings, digest: str | None, place: Workplace) -> None:
        self._name, self._weights, self._device = settings.features, settings.weights, place.device
        self._room = Room(4 if place.device.type == "cpu" else BATCH, place.observer)
        self.digest = digest or _sha256(self._file)

    def look(self, crops: list[Image.Image]) -> list[NDArray[np.floating]]:
        """Each crop's pooled features `[channels]`, and its last convolution's `[7, 7, channels]`."""
        network = self._network
        pixels = torch.from_numpy(np.stack([np.asarray(padded(each, SIDE)) for each in crops])) / 255
        inputs = ((pixels - torch.tensor(MEAN)) / torch.tensor(DEVIATION)).permute(0, 3, 1, 2)
        # All devices share one cache, so there is no autocast, nor the TF32 that cuDNN rounds to by default.
        with torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            parts = self._room.fit(
                lambda size: [network(x.to(self._device)).cpu() for x in torch.split(inputs, size)]
            )
        grids = torch.cat(parts).permute(0, 2, 3, 1)
        if not grids.half().isfinite().all():
            raise GeneratorError(f"{self._file}: these weights give features that are too large to be real.")
        return [grids.mean((1, 2)).numpy(), grids.numpy()]

    def verify(self) -> None:
        if _sha256(self._file) != self.digest:
            raise GeneratorError(
                f"{self._file}: these are not the {self._name} weights that the model was trained with, "
                f"whose sha256 is {self.digest}."
            )

    @cached_property
    def _file(self) -> Path:
        if self._weights is not None:
            return Path(self._weights)
        from huggingface_hub import hf_hub_download

        repository = REPOSITORIES[self._name]
        try:
            return Path(hf_hub_download(repository, "model.safetensors"))
        except Exception as error:  # The client's errors, and its HTTP library's, have no common base.
            raise GeneratorError(
                f"The weights of {self._name} could not be downloaded from Hugging Face ({repository}). ",
                Message("Name a file of them with ", Option("weights")),
                Message(", or choose other ", Option("features"), "."),
            ) from error

    @cached_property
    def _network(self) -> torch.nn.Module:
        import torchvision

        self.verify()
        with torch.device("meta"):
            whole = torchvision.models.get_model(self._name, weights=None)
        whole.fc = torch.nn.Identity()
        state = {name: value for name, value in _read(self._file).items() if not name.startswith("fc.")}
        # Older files lack these counters, which only training uses.
        counters = {name: torch.tensor(0) for name in whole.state_dict() if name.endswith("_tracked")}
        try:
            whole.load_state_dict(counters | state, assign=True)
        except RuntimeError:
            raise GeneratorError(
                Option("weights"), f" {self._file}: these are not the weights of a {self._name}."
            ) from None
        network = torch.nn.Sequential(*list(whole.children())[:-2]).float().eval()
        return network.to(self._device)


def _read(path: Path) -> dict[str, torch.Tensor]:
    try:
        if path.suffix.lower() in (".pth", ".pt", ".bin"):
            state = torch.load(path, map_location="cpu", weights_only=True)
        else:
            state = safetensors.torch.load(path.read_bytes())
        return {str(name): value for name, value in state.items()}
    except Exception as error:  # Unpickling raises whatever the bytes lead it to.
        raise GeneratorError(
            Option("weights"),
            f" {path}: this is neither a .safetensors file nor a .pth file of tensors alone.",
        ) from error


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise GeneratorError(Option("weights"), f" {path}: {error.strerror}.") from None
