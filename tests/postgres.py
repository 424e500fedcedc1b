"""A PostgreSQL server of a test's or a benchmark's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest


@contextmanager
def postgres(*initdb_options: str, durable: bool = True) -> Iterator[str]:
    """Yields its DATABASE_URL."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    # Not a TemporaryDirectory, which at exit would go before a server that lasts until then is stopped.
    folder = tempfile.mkdtemp()
    with ExitStack() as stack, socket.socket() as probe:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        if owner:
            shutil.chown(folder, owner)

        def run(program: str, *words: str) -> None:
            command = [str(Path(initdb).with_name(program)), "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        plain = ["--auth=trust", "--username=refstudy", "--encoding=UTF8", "--no-locale", "--no-sync"]
        run("initdb", *plain, *initdb_options)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = f"-h 127.0.0.1 -p {port} -k {folder} -N 200 -c fsync={durable}"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield f"postgres://refstudy@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
