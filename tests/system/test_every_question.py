"""Every type of question in every task that is not `locate`, from an empty report to the write-up."""

import html
import json
import re

import pandas as pd
import pytest
from django.core.management import call_command

from analysis.studies import build_report, read_folder
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import add_sets, opened

pytestmark = pytest.mark.usefixtures("blocks")

QUESTIONS = [
    {"name": "size", "text": "How long?", "scale": ["太短", "合适", "太长"], "better": "neither"},
    {"name": "kind", "text": "哪一种?", "type": "choice", "options": ["NA", "=1", "07", "颜色错误"]},
    {"name": "faults", "text": "ما الخطأ؟", "type": "choices", "options": ["لون خاطئ", "a | b", "{0} 5%"]},
    {"name": "remark", "text": "More?", "type": "text"},
    {"name": "needless", "text": "Which?", "type": "words", "better": "low"},
    {"name": "wrong_words", "text": "And which?", "type": "words"},
]
LOOKS = {"judgments": 1, "looks": 2, "measure": "needless", "repeated_share": 0.5}
SOME = {"judgments": 2, "rated_share": 0.5}


def report(*options):
    return json.loads(call_command("report", "pilot", "--format", "json", *options))


def open_with_questions(task, folder, keys):
    if task != "rate-set":
        systems = ["beta", "alpha", "human"]
        return opened(task=task, systems=systems, targets=8, batch=4, questions=QUESTIONS, **keys)
    call_command("delete", "system", "blocks", "beta", "--yes")
    add_sets(folder, "beta", ["{} block", "the {} one", "a block"])
    add_sets(folder, "two", ["{}", "that {} one", "some block"])
    keys = {key: value for key, value in keys.items() if key != "measure"}
    return opened(task=task, systems=["beta", "two"], targets=8, set_size=3, questions=QUESTIONS[:4], **keys)


def read_everywhere(client, out):
    """Make every output, and check that the export gives the same report."""
    found = report()
    assert not re.search(r"\bnan\b|<NA>", call_command("report", "pilot", "--all"))
    groups = report("--by", "category")["subgroups"]
    call_command("report", "pilot", "--by", "target_size")
    call_command("export", "pilot", "--out", out, "--no-meteor", "--by", "category")
    assert build_report(read_folder(out)).summary == found
    assert json.loads((out / "subgroups/category/subgroups.json").read_text()) == groups
    assert pd.read_csv(out / "dictionary.csv")["meaning"].notna().all()
    assert not re.search(r"\bnan\b", call_command("write_up", "pilot", "--format", "latex"))
    links = re.findall(r'href="([^"]*stimuli/[^"]*)"', client.get("/studies/pilot/report/").text)
    for link in {re.sub(r"(system|versus)=\w+", r"\1", link): link for link in links}.values():
        page = client.get(html.unescape(link))
        assert (page.status_code, re.findall(r"\bnan\b|&lt;NA", page.text)) == (200, []), link
    return found


@pytest.mark.parametrize("task", ["point", "compare", "rate-set"])
@pytest.mark.parametrize("keys", [LOOKS, SOME], ids=["looks", "some"])
def test_questions_reach_every_output(task, keys, tmp_path, researcher, data_only):
    open_with_questions(task, tmp_path, keys)
    assert read_everywhere(researcher, tmp_path / "empty")["counts"]["judgments"] == 0
    fill_directly("pilot", seconds=0)
    assert read_everywhere(researcher, tmp_path / "few")["counts"]["workers"] == 1
    fill_directly("pilot")
    found = read_everywhere(researcher, tmp_path / "full")
    for name, system in found["splits"]["testA"]["systems"].items():
        ratings = system["ratings"]
        assert sum(ratings["kind"]["counts"].values()) == ratings["size"]["n"] > 0, name
    before = json.dumps(report("--by", "category"))
    call_command("rename", "system", "blocks", "beta", "zed")
    after, expected = report("--by", "category"), json.loads(before.replace('"beta"', '"zed"'))
    for key in ("splits", "subgroups", "warnings", "signature"):
        assert after[key] == expected[key]
