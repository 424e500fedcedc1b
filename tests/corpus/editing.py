"""Changing the files that `write_unc` wrote."""

import json
import pickle
from contextlib import contextmanager


@contextmanager
def instances_of(folder):
    path = folder / "instances.json"
    document = json.loads(path.read_text())
    yield document
    path.write_text(json.dumps(document))


@contextmanager
def refs_of(folder, save_as="unc"):
    refs = pickle.loads((folder / "refs(unc).p").read_bytes())
    yield refs
    (folder / f"refs({save_as}).p").write_bytes(pickle.dumps(refs))
