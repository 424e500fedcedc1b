"""Sets' diversity and quality as a decoder's parameter varies: Panagiaris et al.'s Figures 9, 10 and 12."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.figures import Chart, tradeoff
from analysis.figures.decoders import FAMILIES, SYMBOLS
from analysis.figures.over_seeds import over_seeds
from analysis.scores import tokens
from analysis.scores.registry import signature_parts
from analysis.scores.runs import over_runs
from analysis.tables import Table, jsonable, number, signature, span
from analysis.writeup.document import listed, many
from evalsite.errors import InputError
from evalsite.experiments.outputs.base import Made
from evalsite.experiments.outputs.labels import Labelled
from evalsite.experiments.outputs.rows import unchanged_models
from evalsite.experiments.outputs.stored_scores import Scored, scored
from generators.decoders import parse_decoder
from generators.observer import Observer

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec

SCORES = {"self_cider": "Self-CIDEr", "cider": "Mean CIDEr"}
RANGES = {"self_cider": (0, 1), "cider": (0, 10)}
INTERVALS = (
    "Intervals are 95%, and allow for the draw of pictures, and for the luck of training given several seeds."
)


class Diversity(Labelled):
    """Has a line for each system with `vary`, in a panel for each dataset and split."""

    tradeoff: bool = False
    """Whether to add a figure of the one score against the other, where decoders can be compared."""

    def check(self, spec: "Spec") -> None:
        super().check(spec)
        self.require_varied(spec, varied=True)
        if len(sizes := {spec.systems[key].n for key in self.systems}) > 1 or min(sizes) < 2:
            raise InputError(
                "Self-CIDEr compares sets of one size. Give its systems the same n, of 2 or more."
            )

    def make(self, spec: "Spec", observer: Observer) -> Made:
        names = [each.name for key in self.systems for each in spec.stored_systems(key)]
        found = {
            (keys.name, split): scored(keys.name, split, names, SCORES, observer)
            for keys in spec.datasets
            for split in keys.splits
        }
        data = pd.DataFrame(
            {"dataset": dataset, "split": split} | point
            for (dataset, split), own in found.items()
            for point in self._points(spec, own)
        )
        title, notes = self.title or "Diversity and quality of sets", self._notes(spec, found)
        panels = data.assign(panel=data["dataset"] + " " + data["split"])
        charts = [over_seeds(self.name, title, _curves(panels), notes)]
        charts += [self._against(title, panels, notes)] if self.tradeoff else []
        signed_as = _signature(list(found.values()))
        warnings = unchanged_models(spec, self._lines(spec), spec.datasets)
        table = replace(_table(self.name, title, data, notes), signature=signed_as, warnings=warnings)
        summary = jsonable({"points": data.to_dict("records")})
        signed = tuple(replace(each, signature=signed_as, warnings=warnings) for each in charts)
        return Made((table,), signed, summary, (*notes, *warnings, *_findings(panels)))

    def _lines(self, spec: "Spec") -> dict[str, str]:
        """Name each system's line: by its label, or else by its decoder where no other has that."""
        families = [FAMILIES[parse_decoder(spec.systems[key].decoder or "").name] for key in self.systems]
        return {
            key: self.labels.get(key) or (family if families.count(family) == 1 else key)
            for key, family in zip(self.systems, families, strict=True)
        }

    def _points(self, spec: "Spec", found: Scored) -> Iterator[dict[str, Any]]:
        for key, label in self._lines(spec).items():
            for value, decoder in spec.systems[key].decoders():
                runs = [each.name for each in spec.stored_systems(key) if each.value == value]
                point: dict[str, Any] = {
                    "system": key,
                    "label": label,
                    "decoder": decoder,
                    "parameter": min(spec.systems[key].vary),
                }
                point |= {"value": value, "seeds": len(runs), "n": len(found.targets)}
                for score in SCORES:
                    mean = over_runs([found.scores[name][score] for name in runs], found.pictures)
                    low, high = mean.interval_within(*RANGES[score])
                    spread = {"sd": mean.sd, "lowest": min(mean.values), "highest": max(mean.values)}
                    point[score] = mean.value
                    point |= {
                        f"{score}_{end}": each for end, each in (spread | {"low": low, "high": high}).items()
                    }
                yield point

    def _notes(self, spec: "Spec", found: dict[tuple[str, str], Scored]) -> list[str]:
        sizes = [
            f"{dataset} {split}, {many(len(own.targets), 'target')}"
            + f" ({own.left_out['targets']:,} left out)" * bool(own.left_out["targets"])
            for (dataset, split), own in found.items()
        ]
        return [
            f"Each set has {spec.systems[self.systems[0]].n} expressions. Self-CIDEr is the set's "
            "diversity, from 0 (all the same) to 1, and mean CIDEr is the mean over its members.",
            f"n: {'; '.join(sizes)}.",
        ]

    def _against(self, title: str, data: pd.DataFrame, notes: list[str]) -> Chart:
        axes = {"cider": "quality", "self_cider": "diversity"}
        names = {old + end: new + end for old, new in axes.items() for end in ("", "_low", "_high")}
        # A name that ends in a decoder is drawn as that decoder's line, with the rest as its model.
        models = data["label"].where(~data["label"].isin(FAMILIES.values()), "")
        points = data.rename(columns=names).assign(
            split=data["panel"], system=(models + " " + data["decoder"]).str.strip()
        )
        return tradeoff(
            points[["split", "system", "decoder", *names.values(), "n"]],
            name=f"{self.name}_tradeoff",
            title=f"{title}: quality against diversity",
            quality_label=SCORES["cider"],
            diversity_label=SCORES["self_cider"],
            notes=["Points are means over the seeds.", INTERVALS, *notes],
        )


def _curves(data: pd.DataFrame) -> pd.DataFrame:
    along = data["parameter"].map(
        lambda name: f"{name.capitalize()} {SYMBOLS[name]}" if name in SYMBOLS else name
    )
    shared = data[["panel", "seeds"]].assign(line=data["label"], x=data["value"], x_label=along)
    return pd.concat(
        rows.assign(
            y_label=label, estimate=data[score], low=data[f"{score}_lowest"], high=data[f"{score}_highest"]
        )
        for _, rows in shared.groupby("x_label", sort=False)
        for score, label in SCORES.items()
    )


def _table(name: str, title: str, data: pd.DataFrame, notes: list[str]) -> Table:
    shown = pd.DataFrame({"Split": data["dataset"] + " " + data["split"], "System": data["label"]})
    shown["Setting"] = [_setting(row) for row in data.to_dict("records")]
    shown["Seeds"] = data["seeds"].astype(str)
    for score, label in SCORES.items():
        spreads = [
            "" if pd.isna(sd) else f" \N{PLUS-MINUS SIGN} {number(sd, 3)}" for sd in data[f"{score}_sd"]
        ]
        shown[label] = [number(mean, 3) + sd for mean, sd in zip(data[score], spreads, strict=True)]
        shown[f"95% interval of {label}"] = list(map(span, data[f"{score}_low"], data[f"{score}_high"]))
    spread = ["\N{PLUS-MINUS SIGN} is the standard deviation between seeds."] * bool(data["seeds"].max() > 1)
    return Table(name, title, data, shown, 3, [*spread, INTERVALS, *notes])


def _setting(point: dict[Any, Any]) -> str:
    return f"{SYMBOLS.get(point['parameter'], point['parameter'])} = {point['value']:g}"


def _findings(data: pd.DataFrame) -> Iterator[str]:
    for label, line in data.groupby("label", sort=False):
        changes = []
        for panel, rows in line.groupby("panel", sort=False):
            first, last = rows.sort_values("value").iloc[[0, -1]].to_dict("records")
            moves = (
                f"{name} from {number(first[s], 3)} to {number(last[s], 3)}" for s, name in SCORES.items()
            )
            changes.append(f"{listed(moves)} on {panel}")
        yield f"{label}: going from {_setting(first)} to {_setting(last)} takes {'; '.join(changes)}."


def _signature(found: list[Scored]) -> str:
    texts = {text for own in found for sets in own.sets.values() for texts in sets for text in texts}
    digest = hashlib.sha256("".join(own.digest for own in found).encode()).hexdigest()
    return signature({"tokenizer": tokens.name_for(list(texts)), **signature_parts(()), "data": digest[:12]})
