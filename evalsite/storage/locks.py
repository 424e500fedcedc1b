"""Locks on things that have no row of their own."""

from enum import IntEnum

from django.db import connection


class Lock(IntEnum):
    """Each lasts until the transaction ends. SQLite needs none, as it has one writer at a time."""

    NAMES = int.from_bytes(b"rs-names")
    """Erasures share it, as they match copies by the names of systems, models and datasets.

    It is taken before any row's lock.
    """
    PICTURES = int.from_bytes(b"rs-files")
    """Imports share it, from checking that their pictures are stored until their rows name them."""

    def share(self) -> None:
        self._take("SELECT pg_advisory_xact_lock_shared(%s)")

    def take_alone(self) -> None:
        self._take("SELECT pg_advisory_xact_lock(%s)")

    def _take(self, query: str) -> None:
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(query, [self.value])
