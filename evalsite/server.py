"""Running the site, and knowing its address."""

import socket
from argparse import ArgumentParser
from ipaddress import ip_address

import uvicorn
from django.conf import settings

from evalsite.errors import InputError

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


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
    (settings.HOME / "address").write_text(f"http://{name}:{port}")
    return listener


def serve(listener: socket.socket) -> None:
    # No access log: addresses hold join keys and sign-in tokens.
    config = uvicorn.Config(
        "evalsite.asgi:application",
        lifespan="off",
        access_log=False,
        log_level="warning",
        backlog=2048,
        ws_max_size=16 * 1024,
        ws_per_message_deflate=False,
        ws_ping_interval=5,
        ws_ping_timeout=10,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run(sockets=[listener])
