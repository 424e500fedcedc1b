"""The folder that holds an installation's database, files and secret."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from evalsite.config import environment
from evalsite.errors import InputError

is_deferred = False
"""The command sets this, so that loading the settings makes nothing before it knows that it has work."""


def find_home() -> Path:
    return Path(os.environ.get("REFSTUDY_HOME") or "refstudy-data").expanduser().resolve()


def open_home(home: Path) -> str:
    """Make whatever the home lacks, and give the secret key."""
    given = environment.secret_key()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "transfers").mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"REFSTUDY_HOME cannot be {home}: {error.strerror}.") from error
    return given or secret_key(home)


def secret_key(home: Path) -> str:
    """Made once and kept, since workers' tokens must outlive a restart."""
    path = home / "secret-key"
    with FileLock(home / ".lock"):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            with draft.open("w") as file:
                file.write(secrets.token_urlsafe(48))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    return path.read_text()
