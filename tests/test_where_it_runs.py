"""Native Windows is turned away in words, and a machine with no PyTorch goes on without it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.installation import MANAGE

ROOT = MANAGE.parent
STARTS = {
    "manage.py": f"runpy.run_path({str(MANAGE)!r}, run_name='__main__')",
    "-m": "runpy.run_module('evalsite', run_name='__main__')",
    "refstudy": "from evalsite.cli.main import main",
}

# What pip 23 says, with --quiet.
NO_VERSION = (
    "ERROR: Could not find a version that satisfies the requirement {0} (from versions: none)\n"
    "ERROR: No matching distribution found for {0}\n"
)
CONFLICT = (
    "ERROR: Cannot install refstudy[models]==0.3.0 because these package versions have conflicting "
    "dependencies.\nERROR: ResolutionImpossible: for help visit https://pip.pypa.io/\n"
)
OFFLINE = (
    "WARNING: Retrying (Retry(total=0)) after connection broken by 'NewConnectionError': /simple/torch/\n"
)
DISK_FULL = (
    "ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device: 'torch'\n"
)
NO_TORCH = NO_VERSION.format("torch>=2.6")
PIP = """
import json, os, sys
with open("asked", "a") as asked:
    print(sys.argv[-1], file=asked)
sys.exit(json.loads(os.environ["PIP_SAYS"]).get(sys.argv[-1]))
"""


@pytest.mark.parametrize("start", STARTS)
def test_native_windows_is_told_of_wsl_before_anything_is_loaded_or_stored(start, tmp_path):
    program = f"import runpy, sys; sys.platform = 'win32'; sys.modules['django'] = None; {STARTS[start]}"
    environment = os.environ | {"PYTHONPATH": str(ROOT), "REFSTUDY_HOME": str(tmp_path / "home")}
    done = subprocess.run(
        [sys.executable, "-c", program, "serve"], env=environment, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr, list(tmp_path.iterdir())) == (1, False, [])
    assert "Linux, on macOS, and on Windows through WSL" in done.stderr


@pytest.fixture
def make(tmp_path):
    """Runs make in a checkout whose pip fails as `pip_says`, by its last argument."""
    if not shutil.which("make"):
        pytest.skip("make is not on PATH")
    for name in ("Makefile", "install.py", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / ".venv" / "bin" / "python").symlink_to(sys.executable)
    (tmp_path / "pip.py").write_text(PIP)
    (tmp_path / "asked").touch()
    (tmp_path / "manage.py").write_text("print('The demo is running')")

    def run(pip_says, *words):
        environment = {"PATH": os.environ["PATH"], "PIP_SAYS": json.dumps(pip_says)}
        done = subprocess.run(
            ["make", "demo", *words], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert (tmp_path / ".venv" / ".installed").exists() == (done.returncode == 0)
        return done, (tmp_path / "asked").read_text().split()

    return run


@pytest.mark.parametrize(
    "pip_says",
    [
        {".[models]": NO_TORCH},
        {".[models]": NO_VERSION.format("torchvision>=0.21")},
        {".[models]": CONFLICT, "torchvision": CONFLICT},
    ],
    ids=["no torch at all", "no torchvision", "only other versions"],
)
def test_the_demo_goes_on_without_models_where_pytorch_has_no_wheel(make, pip_says):
    done, asked = make(pip_says)
    assert (done.returncode, asked[-1], done.stderr) == (0, ".", "")
    assert done.stdout.index("Going on without models") < done.stdout.index("The demo is running")


@pytest.mark.parametrize(
    "pip_says",
    [
        {".[models]": DISK_FULL},
        {".[models]": OFFLINE + NO_TORCH},
        {".[models]": CONFLICT},
        {".[models]": NO_VERSION.format("pyarrow>=17")},
        {".[models]": NO_TORCH, ".": DISK_FULL},
    ],
    ids=["full disk", "no network", "a true conflict", "another library", "the second try"],
)
def test_any_other_failure_is_shown_and_stops_it(make, pip_says):
    done, _ = make(pip_says)
    assert (done.returncode, "The demo is running" in done.stdout) == (2, False)
    assert [*pip_says.values()][-1] in done.stderr


@pytest.mark.parametrize(
    ("extras", "asked"),
    [
        ("", ["."]),
        ("[s3]", [".[s3]"]),
        ("[models,s3]", [".[models,s3]", ".[s3]"]),
        ("[transformers]", [".[transformers]", "."]),
    ],
)
def test_the_other_extras_are_installed_as_asked(make, extras, asked):
    assert make({".[models,s3]": NO_TORCH, ".[transformers]": NO_TORCH}, f"EXTRAS={extras}")[1] == asked


def test_the_extras_are_added_to_an_install_that_left_them_out_and_only_once(make):
    for words in (["EXTRAS="], [], [], ["EXTRAS="]):
        _, asked = make({}, *words)
    assert asked == [".", ".[models]"]


def test_make_on_native_windows_installs_nothing(make):
    done, asked = make({}, "OS=Windows_NT")
    assert ("wsl --install" in done.stderr, asked) == (True, [])
