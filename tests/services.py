"""With REFSTUDY_TEST_SERVICES=1, the tests run on a PostgreSQL and a Redis of their own."""

import atexit
import os
import tempfile
import uuid
from contextlib import ExitStack, contextmanager

import psycopg

from tests.postgres import postgres
from tests.redis_server import redis_server

ON_SERVICES = os.environ.get("REFSTUDY_TEST_SERVICES") == "1"
SERVER = "_REFSTUDY_TEST_POSTGRES"
# Real servers sort by a language's rules, under which "a" comes before "B". SQLite sorts by bytes.
ENGLISH = ("--locale-provider=icu", "--icu-locale=en-US")

until_exit = ExitStack()
atexit.register(until_exit.close)


def new_database(like=None):
    """Returns its URL. The first process starts the server, and pytest's workers inherit its address."""
    if SERVER not in os.environ:
        os.environ[SERVER] = until_exit.enter_context(postgres(*ENGLISH, durable=False))
    name, template = f"refstudy_{uuid.uuid4().hex}", like.rpartition("/")[2] if like else "template1"
    with psycopg.connect(os.environ[SERVER], autocommit=True) as server:
        server.execute(f"create database {name} template {template}")
    return f"{os.environ[SERVER].rpartition('/')[0]}/{name}"


@contextmanager
def services(like=None):
    """Yields the variables for one installation. Each has its own Redis, whose channels know no databases."""
    with tempfile.TemporaryDirectory() as folder, redis_server(folder) as redis:
        yield {"DATABASE_URL": new_database(like), "REDIS_URL": redis}
