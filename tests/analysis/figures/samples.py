import pandas as pd

from analysis.figures import estimates, likert, tradeoff

TABLE_8 = [
    *(f"sample:temperature={value}" for value in (0.3, 0.5, 0.7, 0.9)),
    *(f"top-k:k={value}" for value in (2, 5, 10, 15)),
    *(f"nucleus:q={value}" for value in (0.3, 0.5, 0.7, 0.9)),
    *(f"diverse-beam:strength={value}" for value in (0.3, 0.6, 0.9, 1.4)),
    *(f"beam:width=5,temperature={value}" for value in (0.1, 1)),
]


def success_of(systems, estimate=0.75, splits=("testA",)):
    rows = [(split, system, 60, estimate, 0.6, 0.85) for split in splits for system in systems]
    columns = ["split", "system", "n", "estimate", "low", "high"]
    return estimates(
        pd.DataFrame(rows, columns=columns), name="success", title="Task success", notes=["A note."]
    )


def ratings_of(systems, counts=(1, 2, 7), better="high", splits=("testA",)):
    rows = [
        (split, "Fluency", system, value, f"point {value}", count, better)
        for split in splits
        for system in systems
        for value, count in enumerate(counts, 1)
    ]
    columns = ["split", "question", "system", "value", "label", "count", "better"]
    return likert(pd.DataFrame(rows, columns=columns), notes=["A note."])


def tradeoff_of(systems, quality=0.8, step=0.1, splits=("testA",)):
    nan = float("nan")
    rows = [
        (split, system, "", quality, 0.7, 0.9, 2 + step * index, nan, nan, 25)
        for split in splits
        for index, system in enumerate(systems)
    ]
    numbers = [axis + end for axis in ("quality", "diversity") for end in ("", "_low", "_high")]
    data = pd.DataFrame(rows, columns=["split", "system", "decoder", *numbers, "n"])
    return tradeoff(
        data,
        name="sets",
        title="Sets",
        quality_label="Quality",
        diversity_label="Diversity",
        notes=["A note."],
    )
