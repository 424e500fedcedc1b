import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.outputs import store_outputs
from tests import samples


@pytest.fixture
def dataset(db, tmp_path):
    """Targets 0 to 3, of which the even ones are red. One system describes two of them."""
    made = import_dataset("a/b <i>", samples.write_unc(tmp_path, 2)).dataset
    store_outputs(made, "ours", {"1": ["a Zebra", "100%"], "2": [""]}, origin={"decoder": "greedy"})
    return made


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({}, ["0", "1", "2", "3"]),
        ({"text": "red"}, ["0", "2"]),
        ({"text": "zebra"}, ["1"]),
        ({"text": "bra"}, []),
        ({"text": "(zebra"}, []),
        ({"text": "%"}, ["1"]),
        ({"text": "zebra", "system": "human"}, []),
        ({"text": "red", "system": "ours"}, []),
        ({"system": "ours"}, ["1", "2"]),
        ({"target": "3", "split": "testA"}, ["3"]),
        ({"split": "none"}, []),
    ],
)
def test_search_finds_targets(analyst, dataset, query, found):
    reply = analyst.get(f"/datasets/{dataset.pk}/browse/", query)
    assert [each["target"].source_id for each in reply.context.get("targets", [])] == found


def test_an_analyst_sees_coverage_and_origin_but_no_way_to_upload(analyst, dataset):
    page = analyst.get(f"/datasets/{dataset.pk}/").text
    assert all(each in page for each in ("a/b &lt;i&gt;", "2 (50%)", "Imported, greedy"))
    assert "/upload/" not in page + analyst.get("/datasets/").text


def test_objects_alone_are_browsed_by_picture(analyst, tmp_path):
    made = import_dataset("things", samples.write_unc(tmp_path, 2) / "instances.json").dataset
    pictures = analyst.get(f"/datasets/{made.pk}/browse/").context["pictures"]
    assert [len(each["boxes"]) for each in pictures] == [2, 2]
    assert "No expressions yet" in analyst.get(f"/datasets/{made.pk}/").text


def test_more_data_takes_no_more_queries(analyst, dataset, tmp_path):
    def queries(key):
        with CaptureQueriesContext(connection) as made:
            for url in ("/datasets/", f"/datasets/{key}/", f"/datasets/{key}/browse/?text=e"):
                assert analyst.get(url).status_code == 200
        return len(made)

    few = queries(dataset.pk)
    large = import_dataset("large", samples.write_unc(tmp_path / "large", 15, ("train", "val"))).dataset
    for name in "abc":
        store_outputs(large, name, {str(ref): ["one", "two"] for ref in range(30)})
    assert queries(large.pk) == few
