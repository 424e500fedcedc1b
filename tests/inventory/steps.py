"""Commands as they end when their transaction is committed, and small datasets that share pictures."""

import io
import json
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.db import connection
from django.test import TestCase
from PIL import Image

from evalsite.corpus.copies import keep_copy
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord, ReferenceRecord, TargetRecord
from evalsite.corpus.store import store_dataset
from evalsite.errors import InputError
from tests import crowd
from tests.judgments import files

SMALL = {"targets": 2, "judgments": 1, "quorum": 1, "questions": []}


@contextmanager
def committed():
    with TestCase.captureOnCommitCallbacks(execute=True):
        yield
        connection.check_constraints()


def run(*words):
    with committed():
        return files.run(*words)


def refusal(*words):
    with pytest.raises(InputError) as caught:
        run(*words)
    return str(caught.value)


def names(sort):
    return [each["name"] for each in json.loads(run("list", "--format", "json"))[sort]]


def stored():
    """The names of the files that hold pictures."""
    paths = (settings.MEDIA_ROOT / "pictures").rglob("*.*")
    return {path.relative_to(settings.MEDIA_ROOT).as_posix() for path in paths}


def store(name, shades, replace=False, tint=0):
    """Store a dataset with one picture for each shade of grey, and one target in each."""

    def kept(picture):
        Image.new("RGB", (64, 48), (int(picture.id) + tint,) * 3).save(content := io.BytesIO(), "PNG")
        return keep_copy(content.getvalue(), "png")

    ids = list(map(str, shades))
    records = DatasetRecords(
        [PictureRecord(each, f"{each}.png", 64, 48) for each in ids],
        [ObjectRecord(each, each, "block", (8, 8, 20, 20), False, None) for each in ids],
        [TargetRecord(each, each, "testA", [ReferenceRecord(each, "a block", "A block")]) for each in ids],
        "",
    )
    with committed():
        return store_dataset(name, records, lambda lack: {p.id: kept(p) for p in lack}, replace=replace)


def finished(**keys):
    """Open a small study and fill it. People find the targets of its first system alone."""
    study = crowd.opened(**SMALL | keys)
    first = study.design["systems"][0]
    crowd.fill(study, lambda each: each.judge("target" if first in each.stimulus.systems else [0, 0, 4, 4]))
    return study
