"""Do the intervals and tests of `score` keep their promise on real scores? Needs REFSTUDY_TEST_DATA.

All of testA is the population, and samples are drawn from it with replacement: whole pictures, as a split is
made, or targets that share no picture. Differences between systems are shifted to a mean of 0, which makes
the null true and keeps their skew. Document frequencies stay those of all testA.
"""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
from tqdm import tqdm

from analysis.scores.measurements import measure
from analysis.scores.metric import Scores, Texts, averaged
from analysis.scores.ngrams import Ints
from analysis.scores.uncertainty import estimate
from analysis.stats.paired import paired_t
from benchmarks import refcoco_text

DRAWS = 4000
LEAST_COVERAGE, MOST_REJECTIONS = 0.93, 0.06

Population = dict[str, dict[str, Scores]]


def population() -> tuple[Population, Ints]:
    targets = [target for target in refcoco_text.targets() if target["split"] == "testA"]
    systems = [refcoco_text.unc("testA"), refcoco_text.ireg("testA"), refcoco_text.zarriess(targets)]
    targets = [target for target in targets if all(target["ref_id"] in sets for sets in systems)]
    references = [target["references"] for target in targets]
    scores: Population = defaultdict(dict)
    batches = (Texts([sets[target["ref_id"]] for target in targets], references) for sets in systems)
    measured, _ = measure(batches, ("meteor",))
    for name, found in zip(["unc", "ireg", "zarriess"], measured, strict=True):
        for metric, each in found.items():
            if not np.isnan(each.items).any():
                scores[metric][name] = each
    return scores, pd.factorize(np.array([target["image_id"] for target in targets]))[0]


def draws(groups: Ints, n: int) -> list[tuple[Ints, Ints]]:
    """Samples of about n targets: their numbers, and a label for each group drawn."""
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    size = round(n * len(members) / len(groups))
    samples = []
    for chosen in np.random.default_rng(n).integers(len(members), size=(DRAWS, size)):
        parts = [members[group] for group in chosen]
        samples.append((np.concatenate(parts), np.repeat(np.arange(size), [len(part) for part in parts])))
    return samples


def coverage(scores: Scores, samples: list[tuple[Ints, Ints]]) -> float:
    truth, hits = scores.corpus, 0
    for rows, labels in samples:
        low, high = estimate(
            Scores(scores.items[rows], scores.statistics[rows], scores.formula), labels
        ).interval()
        hits += low <= truth <= high
    return hits / len(samples)


def rates(systems: dict[str, Scores], samples: list[tuple[Ints, Ints]]) -> dict[str, float]:
    """The worst over systems, or over pairs of them."""
    nulls = [
        averaged(a.items - b.items - (a.items - b.items).mean()) for a, b in combinations(systems.values(), 2)
    ]
    plain, by_picture, covered = [], [], []
    for null in nulls:
        found = [estimate(averaged(null.items[rows]), labels) for rows, labels in samples]
        covered.append(
            float(np.mean([low <= 0 <= high for low, high in (each.interval() for each in found)]))
        )
        by_picture.append(float(np.mean([each.p() < 0.05 for each in found])))
        tests = [paired_t(null.items[rows], np.zeros(len(rows))) for rows, _ in samples]
        plain.append(float(np.mean([test.p < 0.05 for test in tests])))
    return {
        "score covered": min(coverage(scores, samples) for scores in systems.values()),
        "difference covered": min(covered, default=np.nan),
        "rejected by picture": max(by_picture, default=np.nan),
        "rejected by plain t": max(plain, default=np.nan),
    }


def main() -> None:
    scores, pictures = population()
    designs = {"pictures": pictures, "targets": np.arange(len(pictures))}
    rows: dict[tuple[str, int, str], dict[str, float]] = {}
    for unit, n in tqdm([(unit, n) for unit in designs for n in (25, 60, 300)], disable=None):
        samples = draws(designs[unit], n)
        rows |= {(unit, n, metric): rates(systems, samples) for metric, systems in scores.items()}
    table = pd.DataFrame(rows).T.rename_axis(["drawn", "n", "score"])
    print(table.to_string(float_format="{:.1%}".format, na_rep="-"))
    if table.filter(like="covered").min().min() < LEAST_COVERAGE:
        raise SystemExit("An interval covers too seldom.")
    if table["rejected by picture"].max() > MOST_REJECTIONS:
        raise SystemExit("A test rejects a true null too often.")


if __name__ == "__main__":
    main()
