"""Writing an export into the user's folder, without harming what is there."""

import os
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from evalsite.errors import InputError

Contents = Mapping[str, Callable[[], bytes]]
"""How to get each file's bytes, by its relative path. Pictures are too many to hold at once."""
DRAFT = ".refstudy-"


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror or error}.") from error


def publish(contents: Contents, folder: Path, whose: str, *, replace: bool = False) -> None:
    """Write the files in order. Unless told to `replace`, write none if any is there with other content."""
    with writing_to(folder):
        taken = set() if replace else {name for name in contents if os.path.lexists(folder / name)}
        for name in sorted(taken):
            if not (folder / name).is_file() or (folder / name).read_bytes() != contents[name]():
                raise InputError(f"{folder} has a {name} that is not this {whose}'s. Choose another folder.")
        places = {(folder / name).parent for name in contents}
        # An export that was killed has left the file that it was writing.
        abandoned = [path for place in places for path in place.glob(f"{DRAFT}[0-9]*") if path.is_file()]
        for name in tqdm([name for name in contents if name not in taken], "Writing", unit="file", delay=2):
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            # A file cut short would be taken for someone else's on the next try.
            draft = path.with_name(f"{DRAFT}{uuid.uuid4().int}")
            try:
                draft.write_bytes(contents[name]())
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        for path in abandoned:
            path.unlink(missing_ok=True)
