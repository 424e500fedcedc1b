"""The console's form gives the import its options, and shows each error beside its field."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.console.imports.forms import JudgmentsForm
from evalsite.console.pages import errors_shown
from evalsite.judgments.models import Import
from evalsite.judgments.store import import_judgments
from tests.judgments.files import TABLE, written

pytestmark = pytest.mark.django_db
WORDS = 'item,system,worker,fluency\n1,a,u,"Yes, fully"\n1,b,u,Disagree\n'


def sent(folder, table, **given):
    usual = {"name": "x", "item": "item", "system": "system", "ratings": "fluency", "whole": True}
    form = JudgmentsForm(usual | given, {"file": SimpleUploadedFile("file.csv", table.encode())})
    assert form.is_valid()
    with errors_shown(form):
        import_judgments(form.cleaned_data["name"], written(folder, table), form.options(None))
    return form.errors


def test_labels_are_given_one_on_each_line(tmp_path):
    assert not sent(tmp_path, WORDS, labels="Yes, fully = 5\r\n\r\ndisagree=2")
    assert [each["ratings"]["fluency"] for each in Import.objects.get().judgments] == [5, 2]


@pytest.mark.parametrize(
    ("table", "given", "field"),
    [
        (TABLE, {"ratings": ""}, "ratings"),
        (TABLE, {"ratings": "nothing"}, "ratings"),
        (TABLE, {"item": ""}, "item"),
        (TABLE, {"item": "nothing"}, "item"),
        (TABLE, {"system": ""}, "system"),
        (TABLE, {"one_system": True}, "system"),
        (TABLE, {"worker": "nothing"}, "worker"),
        (TABLE, {"scales": "1-3"}, "scales"),
        (TABLE, {"scales": "five"}, "scales"),
        (TABLE, {"better": "other=low"}, "better"),
        (TABLE, {"encoding": "nothing"}, "encoding"),
        (TABLE, {"name": "-x"}, "name"),
        (TABLE, {"name": "taken", "ratings": "errors"}, "replace"),
        (WORDS, {}, "labels"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_error_points_at_its_field_and_names_no_flag(tmp_path, table, given, field):
    sent(tmp_path, TABLE, name="taken")
    errors = sent(tmp_path, table, **given)
    assert list(errors) == [field]
    assert " --" not in f" {errors[field][0]}"
