"""The drill's own namespaces: a small disk, loopback alone, and processes that end with it."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
from contextlib import suppress
from pathlib import Path

DISK_BYTES = 256 * 2**20
ENTER = [
    *("setpriv", "--pdeathsig", "KILL"),
    *("unshare", "--map-root-user", "--mount-proc", "--net", "--ipc", "--pid", "--kill-child"),
]
AS_ANOTHER_USER = ["unshare", "--map-user=1", "--map-group=1"]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def postgres_programs() -> Path | None:
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(initdb).resolve().parent if initdb else None


def chromium() -> str | None:
    return shutil.which(os.environ.get("CHROMIUM", "chromium"))


def lacking(database: str) -> list[str]:
    found: dict[str, object] = {name: shutil.which(name) for name in ("setpriv", "unshare", "mount")}
    if all(found.values()):
        trial = subprocess.run([*ENTER, "true"], capture_output=True, text=True)
        found[f"leave to make user namespaces ({trial.stderr.strip()})"] = not trial.returncode
    found["Chromium"] = chromium()
    if database == "postgresql":
        found |= {"PostgreSQL": postgres_programs(), "Redis": shutil.which("redis-server")}
    return [name for name, is_there in found.items() if not is_there]


def furnish(disk: Path) -> None:
    if os.getpid() != 1:
        raise SystemExit("This runs only inside the drill's namespaces. Use `python -m tests.faults`.")
    disk.mkdir()
    # Killed processes leave shared memory behind, which goes with this mount.
    for folder in (disk, "/dev/shm"):
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "drill", folder], check=True)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def fill(ballast: Path) -> None:
    """Take all the room that is left."""
    if shutil.disk_usage(ballast.parent).total != DISK_BYTES:
        raise RuntimeError(f"{ballast.parent} is not the drill's own disk.")
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
