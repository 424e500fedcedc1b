"""Running the site, and knowing its address.

A further web process imports this before Django is set up, so it must import no models.
"""

import logging
import socket
import sys
from argparse import ArgumentParser
from functools import partial
from ipaddress import ip_address
from typing import Any

import uvicorn
from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from evalsite.errors import InputError
from evalsite.server.process_pool import chosen_settings, most_connections, set_up_child

APPLICATION = "evalsite.asgi.application"
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
# For what `serve` keeps beside the site, and a few commands.
SPARE_CONNECTIONS = 12


def site_url() -> str:
    """Where links should point: REFSTUDY_URL, or else where the site last listened."""
    remembered = settings.HOME / "address"
    last = remembered.read_text() if remembered.exists() else f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
    return settings.PUBLIC_URL or last


def add_address_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default=DEFAULT_HOST, help="0.0.0.0 lets other machines in")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 takes any free port")


def listen(host: str, port: int) -> socket.socket:
    """Take the port first, so that links printed from here on work."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Choose another --port.") from error
    bound, port = listener.getsockname()[:2]
    if not ip_address(bound).is_loopback:
        # Visitors may know this machine by any name, and no link is ever built from the Host header.
        settings.ALLOWED_HOSTS = ["*"]
    name = socket.gethostname() if ip_address(bound).is_unspecified else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, name]
    if settings.SECURE_SSL_REDIRECT:
        # Every request then counts as HTTPS, even one from a browser on this machine.
        local = [f"http://{each}:{port}" for each in ("localhost", "127.0.0.1", "[::1]")]
        settings.CSRF_TRUSTED_ORIGINS = [*settings.CSRF_TRUSTED_ORIGINS, *local]
    _remember(f"http://{name}:{port}")
    return listener


def _remember(address: str) -> None:
    """Only when it changes, so that the site can start again on a full disk."""
    remembered = settings.HOME / "address"
    if not remembered.exists() or remembered.read_text() != address:
        remembered.write_text(address)


def require_room_for(processes: int) -> None:
    if processes < 1:
        raise InputError("--processes must be 1 or more.")
    if processes == 1:
        return
    if not settings.REDIS_URL:
        raise InputError(
            "Several processes need REDIS_URL: without it, players on different ones cannot meet."
        )
    if connection.vendor == "postgresql":
        needed = most_connections(processes) + SPARE_CONNECTIONS
        with connection.cursor() as cursor:
            cursor.execute("SELECT current_setting('max_connections')::int")
            (allowed,) = cursor.fetchone()
        if needed > allowed:
            raise InputError(
                f"{processes} processes can take {needed} connections, and PostgreSQL allows {allowed}. "
                "Raise its max_connections, or choose fewer --processes."
            )


def serve(listener: socket.socket, processes: int = 1) -> None:
    """Answer requests until Ctrl+C or SIGTERM. Uvicorn replaces a process that dies or hangs."""
    if processes == 1:
        uvicorn.Server(_config(import_string(APPLICATION))).run(sockets=[listener])
        return
    connection.close()
    load = partial(_load_in_child, chosen_settings() | {"WEB_PROCESSES": processes})
    supervisor = Multiprocess(_config(load, factory=True, workers=processes), [listener])
    supervisor.run()
    if any(child.exitcode == STARTUP_FAILURE for child in supervisor.processes):
        raise InputError("A web process could not start, so the site has stopped. The log above says why.")


def _load_in_child(chosen: dict[str, Any]) -> Any:
    try:
        set_up_child(chosen)
        return import_string(APPLICATION)
    except Exception:
        logging.getLogger(__name__).exception("A web process could not start")
        # With any other code, uvicorn would try again for ever.
        sys.exit(STARTUP_FAILURE)


def _config(application: Any, **more: Any) -> uvicorn.Config:
    # No access log: addresses hold join keys and sign-in tokens.
    return uvicorn.Config(
        application,
        lifespan="off",
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        # None leaves uvicorn's own choice, which is loopback.
        forwarded_allow_ips=settings.PROXIES or None,
        backlog=2048,
        ws_max_size=16 * 1024,
        ws_per_message_deflate=False,
        ws_ping_interval=5,
        ws_ping_timeout=10,
        # Longer than people think, and than clients keep a connection: an answer must not meet one closing.
        timeout_keep_alive=130,
        timeout_graceful_shutdown=5,
        # On a busy machine a process can be slow to reply without having hung.
        timeout_worker_healthcheck=10,
        **more,
    )
