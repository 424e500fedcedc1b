"""How well each object's crop matches a text, by Zhai, Mustafa, Kolesnikov and Beyer (2023), "Sigmoid loss
for language image pre-training"."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional

from generators.errors import GeneratorError
from generators.examples import Example
from generators.features.extraction import BATCH, Workplace, extract
from generators.features.store import Store, key_of
from generators.listeners.layout import Scene

MODEL = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
SIDE, WIDTH, TOKENS = 224, 768, 64
SCALE = 100
"""Brings cosines to about the range of the geometry scores."""


def precision_for(device: torch.device) -> str:
    """Chooses bfloat16 where the hardware computes in it, which is several times as fast."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


class Siglip:
    """Compares texts with crops. It fetches and loads the network only when something is not cached."""

    def __init__(self, place: Workplace, revision: str = REVISION) -> None:
        self._place, self.revision, self.precision = place, revision, precision_for(place.device)
        self._crops = Store(place.cache / f"siglip-1-{revision[:16]}-{self.precision}", (WIDTH,))
        # Texts stay out of the cache on disk, where a withdrawal could not find them.
        self._texts: dict[str, Tensor] = {}

    def scores(self, examples: Sequence[Example]) -> list[Tensor]:
        """Scores each object for each text in the examples' `references`, by their scaled cosine."""
        examples = [each for each in examples if each.references]
        wanted = ((each, thing.box) for each in examples for thing in (each.target, *each.others))
        extract(wanted, [self._crops], self._look, self._place)
        self._read([text for each in examples for text in each.references])
        found = []
        for each in examples:
            keys = [key_of(each, thing.box) for thing in Scene.of(each).things]
            crops = torch.from_numpy(self._crops.read(keys)).float()
            found += [SCALE * (crops @ self._texts[text]) for text in each.references]
        return found

    def _read(self, texts: Sequence[str]) -> None:
        new = sorted(set(texts) - self._texts.keys())
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            self._texts.update(zip(batch, self._embed(batch), strict=True))
            self._place.observer.progress("Reading texts", start + len(batch), len(new))

    def _embed(self, texts: list[str]) -> Tensor:
        network, tokenizer = self._loaded
        # SigLIP was trained on lower case, padded to its full length with no mask, and pools the last token.
        lower = [text.lower() for text in texts]
        tokens = tokenizer(lower, padding="max_length", max_length=TOKENS, truncation=True)["input_ids"]
        with torch.inference_mode():
            pooled = network.text_model(torch.tensor(tokens, device=self._place.device)).pooler_output
        return functional.normalize(pooled.float().cpu())

    def _look(self, crops: list[Image.Image]) -> list[NDArray[np.floating]]:
        network, _ = self._loaded
        squares = [np.asarray(each.resize((SIDE, SIDE), Image.Resampling.BICUBIC)) for each in crops]
        pixels = (torch.from_numpy(np.stack(squares)) / 127.5 - 1).permute(0, 3, 1, 2)
        pixels = pixels.to(self._place.device, network.dtype)
        with torch.inference_mode():
            parts = torch.split(pixels, 4 if self._place.device.type == "cpu" else BATCH)
            pooled = torch.cat([network.vision_model(part).pooler_output for part in parts])
        return [functional.normalize(pooled.float().cpu()).numpy()]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer, logging

        # The published configuration draws warnings about token numbers that SigLIP never uses.
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        source: dict[str, Any] = {"revision": self.revision, "trust_remote_code": False}
        try:
            tokenizer = AutoTokenizer.from_pretrained(MODEL, **source)
            dtype = getattr(torch, self.precision)
            network = AutoModel.from_pretrained(MODEL, dtype=dtype, use_safetensors=True, **source)
        except OSError as error:
            raise GeneratorError(f"{MODEL} could not be downloaded from Hugging Face: {error}") from error
        return network.to(self._place.device).eval(), tokenizer
