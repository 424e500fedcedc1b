"""A Redis server of a test's own, on loopback."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def redis_server(folder):
    """Yields its REDIS_URL."""
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()
