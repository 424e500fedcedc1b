"""Running a vision-language model in this process, through Transformers."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from PIL.Image import Image
from safetensors import SafetensorError
from torch import Tensor
from transformers import AutoModelForImageTextToText, AutoProcessor, GenerationConfig, LogitsProcessorList

from generators.decoders import Decoder
from generators.errors import GeneratorError
from generators.seeds import seed_from
from generators.vlm.replies import Reply

_SPECIAL_TOKENS = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")
# Float32 sums can fall just short of a mass that is exactly q.
_ROUNDING = 1e-6


class Turn(NamedTuple):
    """What the model is shown and asked, and the seed of what it draws in reply."""

    prompt: str
    picture: Image
    seed: int


class LocalModel:
    """A model and its processor, loaded from safetensors with none of the model's own code."""

    def __init__(self, folder: Path, device: torch.device, *, tiles: bool = False) -> None:
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        safely = {"trust_remote_code": False, "local_files_only": True}
        try:
            self.processor: Any = AutoProcessor.from_pretrained(folder, **safely)  # type: ignore[no-untyped-call]
            # Kernels are code from the Hub too, and a model's config can name one for its attention.
            loaded: Any = AutoModelForImageTextToText.from_pretrained(
                folder,
                use_safetensors=True,
                use_kernels=False,
                attn_implementation=None,
                dtype=_precision(device),
                output_loading_info=True,
                **safely,
            )
            self.model: Any = loaded[0].to(device)
        except (ImportError, OSError, RuntimeError, SafetensorError, ValueError) as error:
            raise GeneratorError(f"Transformers cannot load the model: {str(error).strip()}") from error
        if missing := sorted(loaded[1]["missing_keys"]):
            raise GeneratorError(f"The model's files lack {len(missing)} weights, such as {missing[0]}.")
        if not hasattr(self.processor, "image_processor"):
            raise GeneratorError("The model's files have no processor for pictures. Save it with the model.")
        if not getattr(self.processor, "chat_template", None):
            raise GeneratorError("The model has no chat template. Choose its instruction-tuned version.")
        if hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = tiles
        self._keep_only_special_tokens()
        precision = str(self.model.dtype).removeprefix("torch.")
        self.fingerprint = f"Transformers {transformers.__version__}, {precision} on {device.type}"

    def answer(self, turns: Sequence[Turn], decoder: Decoder, n: int, max_tokens: int) -> list[list[Reply]]:
        """Give `n` answers to each turn, in one batch."""
        inputs = self.processor.apply_chat_template(
            [_conversation(each) for each in turns],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True, "padding_side": "left"},
        ).to(self.model.device, self.model.dtype)
        settings = _settings(decoder, [each.seed for each in turns], n)
        with torch.inference_mode():
            rows = self.model.generate(**inputs, **settings, max_new_tokens=max_tokens)
        start = 1 if self.model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        answers = [self._read(row) for row in rows[:, start:].tolist()]
        return [answers[first : first + n] for first in range(0, len(answers), n)]

    def _keep_only_special_tokens(self) -> None:
        """Drop the model's own temperature, penalties and so on, which would change what a decoder means."""
        tokenizer, own = self.processor.tokenizer, self.model.generation_config
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        ids = {name: getattr(own, name, None) for name in _SPECIAL_TOKENS}
        ends = ids["eos_token_id"] if isinstance(ids["eos_token_id"], list) else [ids["eos_token_id"]]
        self._ends = {*ends, tokenizer.eos_token_id} - {None}
        ids |= {"eos_token_id": sorted(self._ends), "pad_token_id": tokenizer.pad_token_id}
        self.model.generation_config = GenerationConfig(**ids)  # type: ignore[no-untyped-call]

    def _read(self, row: list[int]) -> Reply:
        length = next((place for place, token in enumerate(row) if token in self._ends), len(row))
        text = self.processor.tokenizer.decode(row[:length], skip_special_tokens=True)
        return Reply(text, "length" if length == len(row) else "stop", fingerprint=self.fingerprint)


class SeededDraw:
    """Draws each row's token with the row's own random numbers, and leaves Transformers no other choice.

    Transformers draws for a whole batch from one generator, which would tie a text to its neighbours.
    """

    def __init__(self, decoder: Decoder, seeds: Sequence[int]) -> None:
        self.decoder = decoder
        self.generators = [torch.Generator().manual_seed(seed) for seed in seeds]

    def __call__(self, _: Tensor, scores: Tensor) -> Tensor:
        uniform = torch.stack([torch.rand(scores.shape[1], generator=each) for each in self.generators])
        # Unlike a cumulative sum, the Gumbel-max trick lets rounding change only a near tie.
        noise = -(-uniform.clamp_(min=1e-10).log()).log().to(scores.device)
        tokens = (self._allowed(scores / self.decoder.temperature) + noise).argmax(1, keepdim=True)
        return torch.full_like(scores, -math.inf).scatter_(1, tokens, 0)

    def _allowed(self, scores: Tensor) -> Tensor:
        """Ban what lies outside the top k or the nucleus. Ties go to the lower id."""
        if self.decoder.name != "top-k" and self.decoder.q == 1:
            return scores
        ranked, order = scores.sort(dim=1, descending=True, stable=True)
        if self.decoder.name == "top-k":
            ranked[:, self.decoder.k :] = -math.inf
        else:
            reached = ranked.softmax(1).cumsum(1) >= self.decoder.q * (1 - _ROUNDING)
            ranked[:, 1:].masked_fill_(reached[:, :-1], -math.inf)
        return scores.scatter(1, order, ranked)


def _settings(decoder: Decoder, seeds: Sequence[int], n: int) -> dict[str, Any]:
    """Give the arguments with which Transformers' `generate` does what the decoder says."""
    if decoder.name == "greedy":
        return {}
    if decoder.name == "beam":
        width = decoder.beams(n)[1]
        tempered = LogitsProcessorList([lambda _, scores: (scores / decoder.temperature).log_softmax(1)])
        beams = {"num_beams": width, "length_penalty": 0.0, "logits_processor": tempered}
        return beams | {"num_return_sequences": n} if width > 1 else {}
    draw = SeededDraw(decoder, [seed_from(seed, member) for seed in seeds for member in range(n)])
    return {"do_sample": True, "num_return_sequences": n, "logits_processor": LogitsProcessorList([draw])}


def _conversation(turn: Turn) -> list[dict[str, Any]]:
    content = [{"type": "image", "image": turn.picture}, {"type": "text", "text": turn.prompt}]
    return [{"role": "user", "content": content}]


def _precision(device: torch.device) -> str:
    """Keep the checkpoint's precision, except on a CPU that would have to emulate 16-bit numbers."""
    return "auto" if device.type != "cpu" or torch.cpu._is_avx512_bf16_supported() else "float32"
