"""The length of imported outputs. The expected words are counted by eye."""

import pytest
from django.core.management import CommandError, call_command

from evalsite.errors import InputError
from evalsite.judgments.models import Import
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import opened
from tests.judgments.files import imported, run, written

pytestmark = pytest.mark.usefixtures("db")

RATINGS = """item,system,worker,said,score
1,x,u1,the red one,3
1,x,u2,the red one,4
2,x,u1,left,5
1,y,u1,a b - c d,1
2,y,u2,,2"""
NUMBERED = """item,system1,system2,said1,said2,worker,score1,score2
1,x,y,the red one,a b - c d,u1,3,1
2,y,x,,left,u2,2,5"""
CHOICES = """item,system_a,system_b,said_a,said_b,worker,score
1,x,y,the man's hat,a b c d,u1,B
2,y,x,it's so,on the left,u2,A
3,y,x,so so,don't go,u1,A"""
USUAL = "--item item --system system --rating score --text said"


def lengths(report, split="all"):
    return {name: each["length"] for name, each in report["splits"][split]["systems"].items()}


@pytest.mark.parametrize("content", [RATINGS, NUMBERED])
def test_each_output_counts_once_and_is_not_stored(tmp_path, content):
    assert lengths(imported(written(tmp_path, content), USUAL)) == {"x": 2, "y": 2}
    assert "red one" not in str(Import.objects.values().get())
    assert "Words" in call_command("report", "x")


def test_the_leaning_to_length_counts_words_as_the_main_table_does(tmp_path):
    report = imported(written(tmp_path, CHOICES), USUAL)
    assert lengths(report) == pytest.approx({"x": 8 / 3, "y": 8 / 3})
    leaning = report["splits"]["all"]["length_bias"]
    assert (leaning["n"], leaning["share"]) == (2, 0.5)
    assert '"x"' in call_command("report", "x", "--by", "split", "--format", "json")


@pytest.mark.parametrize("content", [RATINGS, CHOICES])
def test_a_text_column_that_is_not_there_is_refused(tmp_path, content):
    with pytest.raises((InputError, CommandError), match="It has: item"):
        imported(written(tmp_path, content), USUAL.replace("said", "words"))


@pytest.mark.usefixtures("blocks", "data_only")
def test_an_export_has_its_lengths_and_is_still_the_import_that_had_none(tmp_path):
    opened(judgments=1)
    fill_directly("pilot")
    run("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    assert lengths(imported(tmp_path / "out/judgments.csv", ""), "testA") == {"alpha": 3, "beta": 2}
    stored = Import.objects.get()
    del stored.facts["lengths"]
    stored.save()
    assert "Nothing changed" in call_command("import_judgments", "x", tmp_path / "out/judgments.csv")
