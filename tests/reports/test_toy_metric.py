"""A metric that exists only in the tests reaches every place that shows scores."""

import json
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import call_command

from analysis.scores import item_scores
from analysis.scores.metric import MetricError
from analysis.scores.registry import METRICS
from analysis.studies import build_report
from evalsite.corpus.models import Dataset
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from evalsite.reports.collect import collect
from evalsite.studies.models import Study
from tests.crowd import add_system, fill, opened
from tests.samples import colour_of
from tests.toys import verbatim

SCORE = ["score", "blocks", "copy", "alpha", "--split", "testA", "--no-meteor"]


class Slow(verbatim.Verbatim):
    name, label, needs, signature = "slow", "Slow", "a kettle", {"slow": "1"}


class Tiring(Slow):
    """Scores one system, and fails on the next."""

    tired = False

    def score(self, texts):
        if self.tired:
            raise MetricError("The kettle is dry.")
        self.tired = True
        return super().score(texts)


@pytest.fixture(autouse=True)
def dataset(blocks, tmp_path, monkeypatch):
    """The system `copy` repeats one of each target's references, and `alpha` none."""
    monkeypatch.setitem(METRICS, "verbatim", "tests.toys.verbatim.Verbatim")
    refs = map(int, Dataset.objects.get().targets.values_list("source_id", flat=True))
    add_system(tmp_path, "copy", [(ref, f"{colour_of(ref)} block") for ref in refs])
    return Dataset.objects.get()


def scored(*flags):
    return json.loads(call_command(*SCORE, "--format", "json", *flags))


def test_the_command_gives_it_in_text_json_files_and_signature(tmp_path):
    found = scored("--out", tmp_path / "out")
    assert [each["verbatim"] for each in found["systems"].values()] == [100, 0]
    assert [row["difference"] for row in found["comparisons"] if row["metric"] == "verbatim"] == [100]
    assert "verbatim:exact" in found["signature"].split("|")
    items = pd.read_csv(tmp_path / "out/item_scores.csv")
    assert items.groupby("system")["verbatim"].mean().to_dict() == {"alpha": 0, "copy": 100}
    assert "Verbatim" in (tmp_path / "out/tables/scores.tex").read_text()
    assert "Verbatim" in call_command(*SCORE)
    assert item_scores([["a", "b"]], [["a"]])["verbatim"].tolist() == [50]


def test_the_page_does_not_show_scores_that_were_kept_without_it(analyst, dataset, monkeypatch):
    address = f"/datasets/{dataset.pk}/scores/?system=copy&split=testA"
    with monkeypatch.context() as patch:
        patch.delitem(METRICS, "verbatim")
        assert "Verbatim" not in analyst.get(address).text
    assert "Verbatim" in analyst.get(address).text
    assert analyst.get(f"{address}&format=json").json()["systems"]["copy"]["verbatim"] == 100


def test_a_studys_report_correlates_it_with_the_workers():
    study = opened(targets=10, systems=["alpha", "copy"])
    fill(study, lambda worker: worker.judge(None if worker.stimulus.systems == ["alpha"] else "target"))
    rows = json.loads(call_command("report", "pilot", "--format", "json"))["splits"]["testA"]["correlations"]
    rho = {(row["score"], row["measure"]): row["rho"] for row in rows}
    assert rho["verbatim", "accuracy"] == pytest.approx(1)
    assert "Verbatim" in call_command("report", "pilot", "--all")


def test_an_export_explains_it_and_one_made_without_it_still_gives_its_report(tmp_path, monkeypatch):
    fill(opened(targets=4), lambda worker: worker.judge("target"))
    with monkeypatch.context() as patch:
        patch.delitem(METRICS, "verbatim")
        older = collect(Study.objects.get()).record
    assert {row["score"] for row in build_report(older).summary["splits"]["testA"]["correlations"]} == {
        "bleu1",
        "cider",
    }
    call_command("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    assert verbatim.Verbatim.meaning in (tmp_path / "out/dictionary.csv").read_text()


def test_a_metric_with_needs_gets_a_flag_a_tick_box_and_a_job(researcher, dataset, monkeypatch):
    monkeypatch.setitem(METRICS, "slow", f"{__name__}.Slow")
    skipped = scored("--no-slow")
    assert (scored()["systems"]["copy"]["slow"], skipped["systems"]["copy"]["slow"]) == (100, None)
    assert "slow:none" in skipped["signature"]
    assert "Slow was not asked for." in skipped["notes"]
    address = f"/datasets/{dataset.pk}/scores/?system=copy&split=testA&slow=on"
    assert "It starts a kettle" in researcher.get(address).text
    researcher.post(address)
    runner.run(states.claim(Job.objects.get().pk, foreground=False))
    assert researcher.get(f"{address}&format=json").json()["systems"]["copy"]["slow"] == 100


def test_a_metric_that_fails_halfway_is_empty_for_every_system(monkeypatch):
    monkeypatch.setitem(METRICS, "slow", f"{__name__}.Tiring")
    found = scored()
    assert [(each["slow"], each["verbatim"]) for each in found["systems"].values()] == [
        (None, 100),
        (None, 0),
    ]
    assert "The kettle is dry." in found["notes"]
    assert "slow:none" in found["signature"]


@pytest.mark.parametrize(("meteor", "state"), [(False, "done"), (True, "failed")])
def test_a_job_with_the_arguments_of_release_0_2_still_runs(meteor, state, monkeypatch):
    monkeypatch.setenv("PATH", "")
    asked = {"dataset": "blocks", "names": ["copy"], "split": "testA", "meteor": meteor, "next": "/"}
    job = Job.objects.create(kind="score", title="Score", arguments=asked)
    runner.run(states.claim(job.pk, foreground=False))
    assert Job.objects.get().state == state


def test_the_guide_shows_the_toy_as_it_is():
    source = Path(verbatim.__file__).read_text()
    guide = Path(__file__).parents[2] / "docs/contributor/metrics.md"
    assert source[source.index("import numpy") :] in guide.read_text()
