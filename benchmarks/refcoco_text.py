"""RefCOCO's references and three systems' outputs, from REFSTUDY_TEST_DATA."""

import json
import pickle
import zipfile
from collections import defaultdict
from typing import Any

from benchmarks.real_data import REFCOCO, real_data


def targets() -> list[dict[str, Any]]:
    """UNC's records, each with its `references` as plain text."""
    with zipfile.ZipFile(real_data(REFCOCO)) as archive:
        refs = pickle.loads(archive.read("refcoco/refs(unc).p"))
    return [ref | {"references": [each["sent"] for each in ref["sentences"]]} for ref in refs]


def _read(name: str) -> Any:
    return json.loads(real_data(f"text/model-outputs/{name}.json").read_text(encoding="utf-8"))


def unc(split: str) -> dict[int, list[str]]:
    return {row["ref_id"]: [row["sent"]] for row in _read(f"unc_sample_expressions_{split}")["predictions"]}


def ireg(split: str) -> dict[int, list[str]]:
    """Five expressions for each ref_id."""
    sets = defaultdict(list)
    for row in _read(f"ireg_refcoco_{split}_good_sents") + _read(f"ireg_refcoco_{split}_bad_sents"):
        sets[row["ref_id"]].append(row["sent"])
    return {ref_id: texts[:5] for ref_id, texts in sets.items()}


def zarriess(refs: list[dict[str, Any]]) -> dict[int, list[str]]:
    said = _read("zarriess_lstm_refcoco_test_by_ann_id")
    return {ref["ref_id"]: said[str(ref["ann_id"])] for ref in refs if str(ref["ann_id"]) in said}
