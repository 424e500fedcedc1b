"""What the end of a study costs when a quarter of its workers abandon it, beside a crowd in which none does.

python -m benchmarks.bench_tail [SEEDS]
"""

import os
import sys
from statistics import median
from tempfile import TemporaryDirectory

from mturk.standin.server import MTurkStandIn
from prolific.standin.server import ProlificStandIn

STAND_INS = {"prolific": ProlificStandIn, "mturk": MTurkStandIn}
MOST_OVER_QUOTE = 1.05


def measure(service: str, abandoning: float, seeds: int) -> tuple[float, bool]:
    """The median minutes to fill, and whether every run was within the targets."""
    from benchmarks.large_study import large_study
    from benchmarks.tail import Crowd

    runs = []
    for seed in range(1, seeds + 1):
        # The default design: 60 targets, here with four systems.
        study = large_study(f"{service}-{int(100 * abandoning)}-{seed}", slots=60 * 4 * 3, filled=0)
        with STAND_INS[service]() as standin:
            runs.append(Crowd(study, service, standin, abandoning, seed).run())
    minutes, worst = [run.minutes for run in runs], max(run.cost_ratio for run in runs)
    print(
        f"{service}, {abandoning:.0%} abandon: {sum(run.paid for run in runs)} assignments paid of "
        f"{sum(run.quoted for run in runs)} quoted, {sum(run.empty for run in runs)} empty; "
        f"{sum(run.unused for run in runs)} judgments unused; dearest run {worst:.1%} of its quote; "
        f"full in {median(minutes):.0f} min (median), {min(minutes):.0f} to {max(minutes):.0f}",
        flush=True,
    )
    return median(minutes), worst <= MOST_OVER_QUOTE and not any(run.empty for run in runs)


def main(seeds: int) -> bool:
    met = True
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"REFSTUDY_HOME": home, "AWS_EC2_METADATA_DISABLED": "true"}
        for service in STAND_INS:
            (steady, first), (slowed, second) = (measure(service, share, seeds) for share in (0, 0.25))
            print(f"{service}: filling takes {slowed / steady:.1f} times as long")
            met = met and first and second
    return met


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 8) else "A run missed its target.")
