"""PostgreSQL must plan the rest of an import for the rows that the import has just written."""

import pytest
from django.db import connection

from evalsite.corpus.models import Object, Picture
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord
from evalsite.corpus.store import store_dataset

pytestmark = [pytest.mark.django_db, pytest.mark.database("postgresql")]


def stored(name, count):
    ids = [str(number) for number in range(count)]
    pictures = [PictureRecord(key, f"{key}.jpg", 9, 9) for key in ids]
    objects = [ObjectRecord(key, key, "cup", (1, 1, 2, 2)) for key in ids]
    return store_dataset(name, DatasetRecords(pictures, objects, []), lambda _: {}).dataset


def test_tables_last_seen_empty_are_not_planned_as_empty():
    """If they are, their join compares every pair of rows, and RefCOCO takes over five minutes."""
    stored("gone", 300)
    with connection.cursor() as cursor:
        for table in (Object._meta.db_table, Picture._meta.db_table):
            cursor.execute(f"DELETE FROM {table}; ANALYZE {table}")
    plan = Object.objects.filter(picture__dataset=stored("new", 2000)).explain()
    assert "rows=2000 " in plan.splitlines()[0], plan
