"""Our decoders beside Transformers' `generate`, on one Transformer with the same random weights.

Each side goes from features to tokens on one thread in float32, and the figure is the least CPU time of
several rounds, in which the sides take turns. The end token is banned, so both take the same steps and we
never drop a finished row. Greedy and both beam searches must give equal output.
"""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor

from benchmarks import decoding_peer
from generators.decoders import TABLE_8, Decoder, parse_decoder
from generators.decoding import decode
from generators.inference import BATCH
from generators.models.config import ModelConfig
from generators.models.speaker import EOS, Features
from generators.models.transformer import TransformerSpeaker

T = TypeVar("T")
TARGETS = 8
CONFIG = ModelConfig(
    arch="transformer",
    vocabulary=2000,
    target_size=4096,
    region_size=2048,
    regions=195,
    width=512,
    layers=3,
    heads=8,
    connection="original",
    max_length=10,
)


class Case(NamedTuple):
    name: str
    decoders: Sequence[Decoder]
    n: int
    goal: float
    rounds: int = 5
    targets: int = TARGETS


CASES = [
    Case("greedy", [parse_decoder("greedy")], 1, 0.95),
    Case("beam, 5 wide", [parse_decoder("beam")], 5, 2),
    Case("diverse beam, 5 groups", [parse_decoder("diverse-beam")], 5, 2),
    Case("beam, on a full batch of 64", [parse_decoder("beam")], 5, 2, rounds=2, targets=BATCH),
    Case("diverse beam, on 64", [parse_decoder("diverse-beam")], 5, 2, rounds=2, targets=BATCH),
    Case("nucleus, 5 samples", [parse_decoder("nucleus")], 5, 1.4),
    Case("the sweep, 18 sets of 5", TABLE_8, 5, 13, rounds=3),
]


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def ours(model: TransformerSpeaker, features: Features, case: Case) -> list[Tensor]:
    return decode(model, model.encode(features), case.decoders, case.n, range(case.targets))


def theirs(
    peer: Any, model: TransformerSpeaker, features: Features, case: Case
) -> tuple[float, float, list[Tensor]]:
    """The time with an encoder pass for each decoder, the time with only the first, and the output."""
    encoding, decoding, outputs = [], [], []
    for decoder in case.decoders:
        seconds, encoded = timed(lambda: peer.get_encoder()(inputs_embeds=model.embed(features))[0])
        encoding.append(seconds)
        seconds, sets = timed(
            partial(decoding_peer.generate, peer, encoded, decoder, case.n, CONFIG.max_length)
        )
        decoding.append(seconds)
        outputs.append(sets)
    return sum(encoding) + sum(decoding), encoding[0] + sum(decoding), outputs


def check(decoder: Decoder, found: Tensor, expected: Tensor) -> None:
    assert found.shape == expected.shape, decoder
    if decoder.name in ("greedy", "beam", "diverse-beam"):
        # Transformers ranks diverse beams with their penalties, and we without.
        arrange: Any = sorted if decoder.name == "diverse-beam" else list
        pairs = zip(found.tolist(), expected.tolist(), strict=True)
        # Two hypotheses can tie to float32's last digit, which either side may then round its own way.
        assert sum(arrange(own) != arrange(peer) for own, peer in pairs) <= len(found) // 64, decoder


def report(name: str, peer: Sequence[float], own: Sequence[float], goal: str) -> None:
    ratios = [slow / fast for slow, fast in zip(peer, own, strict=True)]
    figures = f"{min(peer):.2f} s | {min(own):.2f} s | {min(peer) / min(own):.2f}"
    print(f"| {name} | {figures} | {min(ratios):.1f} to {max(ratios):.1f} | {goal} |", flush=True)


@torch.no_grad()
def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    model = TransformerSpeaker(CONFIG).eval()
    model.output.bias[EOS] = -math.inf
    peer = decoding_peer.bart(model)
    print("| | Transformers | Refstudy | Times as fast | By round | Goal |\n|---|---|---|---|---|---|")
    for case in CASES:
        regions = torch.randn(case.targets, CONFIG.regions, CONFIG.region_size)
        features = Features(torch.randn(case.targets, CONFIG.target_size), regions)
        times = []
        for _ in range(case.rounds):
            apart, shared, expected = theirs(peer, model, features, case)
            own, found = timed(partial(ours, model, features, case))
            times.append((apart, shared, own))
            for outputs in zip(case.decoders, found, expected, strict=True):
                check(*outputs)
        all_apart, all_shared, all_own = zip(*times, strict=True)
        report(case.name, all_apart, all_own, str(case.goal))
        if len(case.decoders) > 1:
            report("the same, if Transformers too encodes only once", all_shared, all_own, "")
    encoding = min(timed(partial(model.encode, features))[0] for _ in range(3))
    print(f"Encoding is {encoding:.2f} s of our time for {TARGETS} targets.")


if __name__ == "__main__":
    main()
