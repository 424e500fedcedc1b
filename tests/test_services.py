"""A run is on the database and the broker that it claims to be on."""

import os

from channels.layers import get_channel_layer
from django.db import connection

from evalsite.broker.celery_app import celery_app

WANTED = (
    ["postgresql", "RedisPubSubChannelLayer", "redis"]
    if os.environ.get("REFSTUDY_TEST_SERVICES")
    else ["sqlite", "InMemoryChannelLayer", "filesystem"]
)


def parts_in_use():
    connection.ensure_connection()
    with celery_app().connection_for_write() as broker:
        broker.connect()
        return [connection.vendor, type(get_channel_layer()).__name__, broker.transport.driver_type]


def test_this_process_is_connected_to_them(db):
    assert parts_in_use() == WANTED


def test_an_installation_is_connected_to_them(installation):
    program = "from tests.test_services import parts_in_use; print(*parts_in_use())"
    assert installation.run("shell", "-v0", "-c", program).stdout.split() == WANTED
