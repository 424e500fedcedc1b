"""Inserting millions of rows that refer to each other."""

from datetime import datetime
from typing import Any, Self

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max, Model

from evalsite.corpus.bulk import insert

AT_ONCE = 20_000


def next_id(model: type[Model]) -> int:
    return int(model._default_manager.aggregate(last=Max("pk", default=0))["last"]) + 1


def moment(when: datetime) -> object:
    return connection.ops.adapt_datetimefield_value(when)


class Rows:
    """For use within one transaction. Values are as the database takes them, and the rest get defaults."""

    def __init__(self, *models: type[Model]) -> None:
        self.waiting: dict[type[Model], list[dict[str, Any]]] = {model: [] for model in models}
        self.ids = {model: next_id(model) for model in models}
        self.defaults = {
            model: {
                field.attname: field.get_db_prep_save(field.get_default(), connection)
                for field in model._meta.concrete_fields
            }
            for model in models
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if not failure:
            self.flush()
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), list(self.waiting)):
                    cursor.execute(statement)

    def upcoming(self, model: type[Model]) -> int:
        return self.ids[model]

    def add(self, model: type[Model], /, **values: Any) -> int:
        """Returns the row's id."""
        key: int = values.setdefault("id", self.ids[model])
        self.ids[model] = key + 1
        self.waiting[model].append(self.defaults[model] | values)
        if len(self.waiting[model]) >= AT_ONCE:
            self.flush()
        return key

    def flush(self) -> None:
        for model, rows in self.waiting.items():
            insert(model, list(self.defaults[model]), (list(row.values()) for row in rows))
            rows.clear()
