"""The definitions, one hypothesis at a time, over a table made by teacher forcing."""

from collections import Counter
from itertools import product

import numpy as np
import torch

from generators.decoders import parse_decoder
from generators.decoding import decode
from generators.models.speaker import BOS, EOS, PAD
from tests.generators.models.tiny import forced


def run(model, features, spec, n, seeds=None):
    """What the product decodes: for each target, a list of tuples without padding."""
    seeds = range(len(features.target)) if seeds is None else seeds
    (sets,) = decode(model, model.encode(features), [parse_decoder(spec)], n, list(seeds))
    return [[tuple(token for token in row if token != PAD) for row in rows] for rows in sets.tolist()]


@torch.no_grad()
def tables(model, features, temperature=1):
    """For each target, {prefix: {token: log-probability}} for every prefix that there can be."""
    length = model.config.max_length
    texts = list(product(range(4, model.config.vocabulary), repeat=length - 1))
    tokens = torch.tensor([(BOS, *text) for text in texts]).expand(len(features.target), -1, -1)
    scores = (forced(model, model.encode(features), tokens).double() / temperature).log_softmax(3)
    return [
        {
            text[:time]: {token: score for token, score in enumerate(rows[time]) if score > -np.inf}
            for text, rows in zip(texts, target, strict=True)
            for time in range(length)
        }
        for target in scores.tolist()
    ]


def everything(table, prefix=(), score=0.0):
    """{sequence: log-probability}, best first."""
    if prefix not in table:
        return {prefix: score}
    found = {}
    for token, step in table[prefix].items():
        found |= everything(table, (*prefix, token), score + step)
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def beams(table, length, groups, width, strength=0.0):
    """For each group, its (score, sequence) pairs, best first."""
    live, ended = [[(0.0, ())] for _ in range(groups)], [[] for _ in range(groups)]
    for _ in range(length):
        used = Counter()
        for group in range(groups):
            options = [
                (score + step, (*prefix, token))
                for score, prefix in live[group]
                for token, step in table[prefix].items()
            ]
            options.sort(key=lambda option: strength * used[option[1][-1]] - option[0])
            kept = options[: width - len(ended[group])]
            used.update(sequence[-1] for _, sequence in kept)
            ended[group] += [option for option in kept if option[1][-1] == EOS]
            live[group] = [option for option in kept if option[1][-1] != EOS]
    return [sorted(done + cut, reverse=True) for done, cut in zip(ended, live, strict=True)]


def truncated(table, k=None, q=None):
    """The table with only the best k tokens, or the fewest that reach q, renormalised."""
    result = {}
    for prefix, steps in table.items():
        kept = {}
        for token in sorted(steps, key=lambda token: -steps[token]):
            kept[token] = np.exp(steps[token])
            if len(kept) == k or (q and sum(kept.values()) >= q):
                break
        result[prefix] = {token: np.log(mass / sum(kept.values())) for token, mass in kept.items()}
    return result
