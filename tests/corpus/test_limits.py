import json
import pickle
import struct
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.corpus.readers.bounds import require_bounded, require_loadable
from evalsite.corpus.readers.files import load_json, load_pickle
from evalsite.errors import InputError

UNDER_A_CAP = """
import json, resource, sys
from pathlib import Path
from django.conf import settings
settings.configure(USE_I18N=False)
import openpyxl
from evalsite.corpus.archives import unpack
from evalsite.corpus.readers.files import load_pickle
from evalsite.corpus.readers.predictions import OutputOptions, read_outputs
from evalsite.errors import InputError

held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 300 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
readers = {".p": load_pickle, ".zip": lambda path: unpack(path, path.with_suffix(""), 2**40, max)}
said = {}
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        readers.get(path.suffix, lambda path: read_outputs(path, OutputOptions()))(path)
    except InputError as error:
        said[path.name] = str(error).replace("\\xa0", " ")
print(json.dumps(said))
"""
DEEP, REPEATS, DECLARES = "over 64 levels deep", "which is the limit for a pickle", "the limit for a pickle"


def doubled(times):
    value = []
    for _ in range(times):
        value = [value, value]
    return value


def write_claiming(path, size):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("sheet.xml", "a")
        archive.getinfo("sheet.xml").file_size = size


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")
def test_a_file_past_any_limit_is_refused_under_a_memory_cap_and_told_the_limit(tmp_path):
    huge, long = struct.pack("<Q", 2**40), b"a" * 10_001
    cases = {
        "deep.json": (b"[" * 10**6, DEEP),
        "deep.jsonl": (b'{"id": 1, "text": "a"}\n{"x": ' + b"[" * 70 + b"]" * 70 + b"}", DEEP),
        "text.json": (b'{"1": ["%b"]}' % long, "the limit is 10,000"),
        "text.csv": (b"id,text\n1," + long, "the limit is 10,000"),
        "cell.csv": (b"id,text\n" + b"1,a\n" * 40 + b"1," + b"a" * (2**24 + 1), "limit (16777216)"),
        "columns.csv": (b"id,text" + b",a" * 5000 + b"\n1,a", "over 5,000 columns"),
        "deep.p": (b"]" * 10**5 + b"a" * (10**5 - 1) + b".", DEEP),
        "itself.p": (b"]q\0h\0a.", DEEP),
        "deep key.p": (b"})" + b"\x85" * 10**5 + b"Ns.", DEEP),
        "doubled key.p": (b"})" + b"2\x86" * 60 + b"Ns.", REPEATS),
        "doubled list.p": (pickle.dumps(doubled(50)), REPEATS),
        "one list.p": (pickle.dumps([[0] * 1000] * 2_000_000), REPEATS),
        "one text.p": (pickle.dumps(["a" * 9000] * 100_000), REPEATS),
        "bytes.p": (b"\x80\x04\x8e" + huge + b"a.", DECLARES),
        "array.p": (b"\x80\x05\x96" + huge + b"a.", DECLARES),
        "string.p": (b"X\xff\xff\xff\x7fa.", DECLARES),
        "memo.p": (b"]r\xff\xff\xff\x7f.", DECLARES),
        "memo as text.p": (b"]p2000000000\n.", DECLARES),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    expected = {name: limit for name, (_, limit) in cases.items()}
    for name in ("big.json", "big.p"):
        with (tmp_path / name).open("wb") as file:
            file.truncate(3 * 2**30)
        expected[name] = "the limit is 2.0 GB"
    for name, limit in (("book.xlsx", "the limit is 1.0 GB"), ("archive.zip", "over 100 times its size")):
        write_claiming(tmp_path / name, 3 * 2**29)
        expected[name] = limit
    said = json.loads(subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, tmp_path]))
    assert {name: said.get(name) for name, limit in expected.items() if limit not in said.get(name, "")} == {}


@pytest.mark.parametrize(
    ("dump", "load"), [(lambda v: json.dumps(v).encode(), load_json), (pickle.dumps, load_pickle)]
)
def test_nesting_is_allowed_up_to_the_limit_and_no_further(tmp_path, dump, load):
    value = 1
    for _ in range(32):
        value = {"a": [value]}
    (tmp_path / "file").write_bytes(dump(value))
    assert load(tmp_path / "file") == value
    (tmp_path / "file").write_bytes(dump([value]))
    with pytest.raises(InputError, match=DEEP):
        load(tmp_path / "file")


PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("r\xff" * 200),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


@settings(max_examples=60)
@given(PLAIN, st.integers(0, pickle.HIGHEST_PROTOCOL))
def test_plain_data_passes_in_every_protocol_and_hides_nothing_after_it(value, protocol):
    content = pickle.dumps([value, value], protocol)
    require_loadable(content)
    require_bounded([value, value], len(content))
    with pytest.raises(ValueError, match="declares 2,147,483,647 objects"):
        require_loadable(content[:-1] + b"r\xff\xff\xff\x7f.")
