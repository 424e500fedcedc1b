import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.spreadsheet import write_csv
from evalsite.judgments.messages import record_of
from evalsite.judgments.records import Options
from evalsite.judgments.store import import_judgments
from tests.judgments.files import written

WHOSE = st.tuples(*map(st.sampled_from, (["007", "7", "Na", 'a "b", c'], ["x", "é;"], ["u", "v", "w"])))


@pytest.mark.django_db
@settings(max_examples=15)
@given(st.dictionaries(WHOSE, st.integers(-12, 12).map(lambda n: n / 4), min_size=1))
def test_exported_judgments_import_as_they_were_typed(tmp_path_factory, ratings):
    rows = [("item", "system", "worker", "q"), *((*whose, value) for whose, value in ratings.items())]
    path = written(tmp_path_factory.mktemp("judgments"), rows)
    for column in ("q", "rating_q"):
        options = Options(item="item", system="system", ratings=[column], scales=["-3-3"])
        stored, *_ = import_judgments("x", path, options, replace=True)
        found = [(each["item"], each["system"], each["ratings"][column]) for each in stored.judgments]
        assert found == [(item, system, value) for (item, system, _), value in ratings.items()]
        write_csv(record_of(stored).frame(), path)
