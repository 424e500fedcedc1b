"""Transformers' BART, holding the weights of one of our Transformers, and our decoders in its terms.

4.55.4 is the last release with group beam search built in. It needs an older huggingface_hub than we do, so
it is installed on first use into a folder of its own inside the virtual environment.
"""

import importlib
import math
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from generators.decoders import Decoder
from generators.models.speaker import BOS, EOS, PAD
from generators.models.transformer import TransformerSpeaker

VERSION = "4.55.4"


@cache
def transformers() -> Any:
    folder = Path(sys.prefix) / "peers"
    if not (folder / f"transformers-{VERSION}.dist-info").exists():
        install = ["pip", "install", "--quiet", "--target", str(folder), f"transformers=={VERSION}"]
        subprocess.run([sys.executable, "-m", *install], check=True)
    sys.path.insert(0, str(folder))
    # A newer Transformers may have brought `kernels`, which cannot be imported beside the older hub client.
    sys.modules["kernels"] = None  # type: ignore[assignment]
    module = importlib.import_module("transformers")
    module.logging.set_verbosity_error()
    return module


def bart(ours: TransformerSpeaker) -> Any:
    config = ours.config
    sizes = {"layers": config.layers, "attention_heads": config.heads, "ffn_dim": 4 * config.width}
    peer = transformers().BartForConditionalGeneration(
        transformers().BartConfig(
            vocab_size=config.vocabulary,
            d_model=config.width,
            activation_function="relu",
            max_position_embeddings=config.regions + 1,
            tie_word_embeddings=False,
            pad_token_id=PAD,
            bos_token_id=BOS,
            decoder_start_token_id=BOS,
            eos_token_id=EOS,
            forced_eos_token_id=None,
            attn_implementation="sdpa",
            **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
        )
    )
    encoder, decoder = peer.model.encoder, peer.model.decoder
    encoder.embed_positions.weight.zero_()
    encoder.layernorm_embedding, decoder.layernorm_embedding = ours.scene_norm, ours.word_norm
    decoder.embed_tokens.weight = ours.words.weight
    # BART never uses its first two positions.
    decoder.embed_positions.weight[2 : config.max_length + 3] = ours.word_positions.weight
    peer.lm_head.weight = ours.output.weight
    peer.final_logits_bias[0] = ours.output.bias.masked_fill(ours.banned, -math.inf)
    for layer, theirs in zip([*ours.encoder, *ours.decoder], [*encoder.layers, *decoder.layers], strict=True):
        _share_layer(layer, theirs)
    return peer.eval()


def _share_layer(ours: Any, theirs: Any) -> None:
    theirs.fc1, theirs.fc2, theirs.final_layer_norm = ours.feed.widen, ours.feed.narrow, ours.feed.norm
    for our_name, their_name in [("own", "self_attn"), ("cross", "encoder_attn")]:
        if source := getattr(ours, our_name, None):
            attention = getattr(theirs, their_name)
            attention.q_proj, attention.out_proj = source.query, source.out
            attention.k_proj.weight.data, attention.v_proj.weight.data = source.key_value.weight.chunk(2)
            attention.k_proj.bias.data, attention.v_proj.bias.data = source.key_value.bias.chunk(2)
            setattr(theirs, f"{their_name}_layer_norm", source.norm)


def generate(peer: Any, encoded: Tensor, decoder: Decoder, n: int, steps: int) -> Tensor:
    """[B, n, steps], from the encoder's last layer."""
    tokens: Tensor = peer.generate(
        encoder_outputs=transformers().modeling_outputs.BaseModelOutput(last_hidden_state=encoded),
        max_new_tokens=steps,
        num_return_sequences=n,
        **_options(decoder, n),
    )
    return torch.unflatten(tokens[:, 1:], 0, (-1, n))


def _options(decoder: Decoder, n: int) -> dict[str, Any]:
    groups, width = decoder.beams(n)
    match decoder.name:
        case "greedy":
            return {}
        case "beam" if decoder.temperature == 1:
            return {"num_beams": width}
        case "beam":
            # Its own temperature option applies only to sampling.
            cool = [transformers().TemperatureLogitsWarper(decoder.temperature)]
            return {"num_beams": width, "logits_processor": cool, "renormalize_logits": True}
        case "diverse-beam":
            return {
                "num_beams": groups * width,
                "num_beam_groups": groups,
                "diversity_penalty": decoder.strength,
            }
        case _:
            k = decoder.k if decoder.name == "top-k" else 0
            return {
                "do_sample": True,
                "temperature": float(decoder.temperature),
                "top_k": k,
                "top_p": decoder.q,
            }
