"""Calls that were written against an earlier release."""

import inspect

import pytest
from django.utils.module_loading import import_string

from evalsite.corpus.readers.predictions import read_predictions
from tests.samples import write_outputs

RELEASED = {
    "evalsite.console.views.follow_signin_link": "request user_id token",
    "evalsite.corpus.datasets.import_dataset": "name path images scheme progress",
    "evalsite.corpus.outputs.import_outputs": "dataset_name system path replace decoder",
    "evalsite.corpus.outputs.wrapped_rows": "rows",
    "evalsite.corpus.pictures.copy_pictures": "pictures folders",
    "evalsite.reports.results.report_of": "study",
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_function_takes_its_released_arguments_by_place_and_by_name(name):
    arguments = RELEASED[name].split()
    assert list(inspect.signature(import_string(name)).bind(*arguments).arguments.items()) == [
        (each, each) for each in arguments
    ]


def test_predictions_are_still_read_as_plain_rows(tmp_path):
    assert read_predictions(write_outputs(tmp_path / "outputs.json", [(47, "man")])) == [("47", "man")]
