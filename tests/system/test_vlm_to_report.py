"""Real photographs go from a local vision-language model, through a listener, to a study's report."""

import csv
import json
import pickle
import re
import shutil
from statistics import mean

import pytest

MODEL = "hf:HuggingFaceTB/SmolVLM-256M-Instruct"
TARGETS = 4


def few_targets(data, folder):
    """Copy the sample with its training split, and with one target from each of a few pictures of testA."""
    source = data / "refcoco-real"
    refs = pickle.loads((source / "refcoco" / "refs(unc).p").read_bytes())
    chosen = list({ref["image_id"]: ref for ref in refs if ref["split"] == "testA"}.values())[:TARGETS]
    kept = chosen + [ref for ref in refs if ref["split"] in ("train", "val")]
    (folder / "refcoco").mkdir()
    (folder / "refcoco" / "refs(unc).p").write_bytes(pickle.dumps(kept, protocol=2))
    shutil.copy(source / "refcoco" / "instances.json", folder / "refcoco")
    (folder / "images").symlink_to(source / "images")
    return folder / "refcoco"


def rows_of(path, system):
    with path.open(encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file) if system in row.get("systems", row.get("system"))]


@pytest.mark.realdata
def test_from_a_local_model_through_a_listener_to_a_report(installation, data, tmp_path):
    site, out = installation, tmp_path / "out"
    site.env["HF_HUB_OFFLINE"] = "0"  # The model is downloaded, unless it is in the cache already.
    site.run("import_dataset", "refcoco", few_targets(data, tmp_path))
    listener = ("--arch", "listener", "--features", "geometry", "--epochs", 4)
    training = site.start("train", "refcoco", "ear", *listener)
    said = site.run("generate", "refcoco", MODEL, "--split", "testA", "--system", "smol", "--max-tokens", 40)
    assert f"Replies: {TARGETS}, with 0 refused, 0 empty" in said.stdout
    assert training.wait() == 0
    scoring = ("score", "refcoco", "smol", "human", "--split", "testA", "--listener", "ear", "--no-meteor")
    scores = json.loads(site.run(*scoring, "--format", "json").stdout)["systems"]

    site.serve()
    site.open_study(
        name="pilot", dataset="refcoco", splits=["testA"], systems=["smol", "human"], targets=TARGETS
    )
    site.run("simulate", "pilot", "--url", site.url, "--workers", 6)
    site.run("study", "close", "pilot")
    site.run("export", "pilot", "--out", out, "--no-meteor")
    report = json.loads((out / "report.json").read_text())

    # The listener's agreement with the workers again, from the exported rows alone.
    shown = {row["system"]: row for row in report["splits"]["testA"]["model_scores"]}
    for system in ("smol", "human"):
        picked = {row["ref_id"]: float(row["listener:ear"]) for row in rows_of(out / "stimuli.csv", system)}
        judgments = rows_of(out / "judgments.csv", system)
        same = [picked[row["ref_id"]] == (row["hit"] == "True") for row in judgments]
        assert (shown[system]["n"], len(same)) == (TARGETS, 3 * TARGETS)
        assert shown[system]["value"] == mean(picked.values())
        assert shown[system]["agreement"] == pytest.approx(mean(same))
    assert shown["smol"]["value"] == scores["smol"]["listener"]
    assert "Same outcome" in (out / "tables" / "model_scores.md").read_text()
    assert re.search(r"SmolVLM-256M-Instruct \(revision [0-9a-f]{40}\)", site.run("write_up", "pilot").stdout)
