"""The folder that holds an installation's database, files and secret."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from evalsite.errors import InputError


def open_home() -> Path:
    home = Path(os.environ.get("REFSTUDY_HOME") or "refstudy-data").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"REFSTUDY_HOME cannot be {home}: {error.strerror}.") from error
    return home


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
