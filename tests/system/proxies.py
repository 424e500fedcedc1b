"""The proxies' files in deploy/, run on loopback. Only names, ports and paths are changed."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, port, plain_port, upstream):
    """Yields its certificate, which is for 127.0.0.1. Its logs are `*.log` in the folder."""
    program = _program("nginx")
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    openssl = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files]
    subprocess.run(openssl, cwd=folder, check=True, capture_output=True)
    site = _changed(
        re.sub(r" *listen \[::\].*\n", "", (DEPLOY / "nginx.conf").read_text()),
        {
            "127.0.0.1:8000": f"127.0.0.1:{upstream}",
            "listen 80": f"listen 127.0.0.1:{plain_port}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/letsencrypt/live/study.example.org": str(folder),
            "/var/log/nginx": str(folder),
            "https://study.example.org": f"https://127.0.0.1:{port}",
            "study.example.org": "127.0.0.1",
        },
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    # As in Debian's nginx.conf, whatever the site does not keep to itself is logged in full.
    (folder / "nginx.conf").write_text(
        f"{'user root;' * (os.geteuid() == 0)} daemon off; pid {folder}/pid; error_log {folder}/error.log;"
        f"events {{}} http {{ access_log {folder}/access.log; {temporary}\n{site} }}"
    )
    with _running([program, "-c", folder / "nginx.conf", "-e", folder / "error.log"], port):
        yield folder / "fullchain.pem"


@contextmanager
def caddy(folder, port, upstream):
    """Yields the certificate of the authority that it makes for itself, and installs nowhere."""
    options = f"default_bind 127.0.0.1\nlocal_certs\nskip_install_trust\nhttp_port {free_port()}"
    changes = {"web:8000": f"127.0.0.1:{upstream}", "admin off": f"admin off\n{options}"}
    (folder / "Caddyfile").write_text(_changed((DEPLOY / "Caddyfile").read_text(), changes))
    command = [_program("caddy"), "run", "--config", folder / "Caddyfile"]
    env = {"HOME": str(folder), "REFSTUDY_URL": f"https://127.0.0.1:{port}"}
    with (folder / "caddy.log").open("w") as log, _running(command, port, env=env, stderr=log):
        until(lambda: "certificate obtained" in (folder / "caddy.log").read_text())
        yield next(folder.rglob("root.crt"))


def _program(name):
    return (
        shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"{name} is not installed")
    )


def _changed(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@contextmanager
def _running(command, port, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            until(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None
            yield
        finally:
            process.terminate()
