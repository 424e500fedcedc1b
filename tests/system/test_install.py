"""Refstudy as a new user gets it: built, installed outside the checkout, without torch or pinned versions."""

import ast
import html
import json
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from urllib.parse import urljoin, urlsplit

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from websockets.sync.client import connect

from analysis import __version__
from tests.installation import MANAGE, Installation, sign_in

pytestmark = pytest.mark.timeout(900)

PACKAGES = ("analysis", "evalsite", "generators", "marketplace", "mturk", "prolific", "refstudy")
LINKS = re.compile(r"""(?:href="|src="|from "|import ")([^"#]+)""")
LICENCES = """
import importlib.metadata
for each in importlib.metadata.distributions():
    facts = each.metadata
    named = [line for line in facts.get_all("Classifier", []) if line.startswith("License")]
    print(facts["Name"], facts.get("License-Expression") or named or facts.get("License", "GPL?").split()[:9])
"""


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A clean clone of the working tree: all that git would not ignore."""
    folder = tmp_path_factory.mktemp("source")
    run("git", "init", folder)
    git = ["git", f"--git-dir={folder / '.git'}", f"--work-tree={MANAGE.parent}"]
    run(*git, "add", "--all", cwd=MANAGE.parent)
    run(
        *git,
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "--no-gpg-sign",
        "-m",
        "All",
    )
    run("git", "restore", ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built from the source distribution, so that this must be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, source)
    [path] = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-compile", wheel)
    return folder


@pytest.fixture
def site(venv, tmp_path, monkeypatch):
    """In a researcher's own folder, where the data goes by default."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "analysis.py").write_text("raise SystemExit('This is not the package.')")
    with Installation(tmp_path / "refstudy-data") as made:
        made.program = [venv / "bin/refstudy"]
        del made.env["REFSTUDY_HOME"]
        made.env.pop("PYTHONPATH", None)
        yield made


def tracked(source):
    return {
        name: (source / name).read_bytes() for name in run("git", "ls-files", *PACKAGES, cwd=source).split()
    }


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(source, wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}
    assert held.keys() == tracked(source).keys()
    assert held == tracked(source)


def test_a_git_url_installs_the_same_files(source, tmp_path):
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-compile",
        "-t",
        tmp_path,
        f"git+file://{source}",
    )
    assert all((tmp_path / name).read_bytes() == content for name, content in tracked(source).items())
    assert (tmp_path / "bin/refstudy").exists()


def test_every_library_that_is_imported_is_declared(source):
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    extras = [
        each for name, group in project["optional-dependencies"].items() if name != "dev" for each in group
    ]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"] + extras}
    imported = set()
    for name, content in tracked(source).items():
        for node in ast.walk(ast.parse(content if name.endswith(".py") else "")):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    libraries = imported - sys.stdlib_module_names - set(PACKAGES)
    providers = packages_distributions()
    assert "django" in libraries
    assert [name for name in libraries if not declared & set(map(canonicalize_name, providers[name]))] == []


def test_the_base_install_has_no_torch_and_nothing_under_the_gpl(venv):
    licences = run(venv / "bin/python", "-I", "-c", LICENCES).splitlines()
    assert any(line.startswith("Django") for line in licences)
    assert [line for line in licences if line.startswith("torch") or "GPL" in line] == []


def test_the_library_runs_the_example_notebook(site, venv, source, tmp_path):
    """Its cells run as one script, since the base install has no Jupyter."""
    cells = json.loads((source / "examples/first-study.ipynb").read_text())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    last = "print(refstudy.__file__, refstudy.__version__, repr(export), report._repr_html_())"
    python, options = venv / "bin/python", {"env": site.env | {"TMPDIR": str(tmp_path)}}
    said = run(python, "-c", "\n".join([*code, last]), **options)
    assert said.startswith(str(venv))
    assert f"{__version__} <Export [SIMULATED]: rehearsal" in said
    assert "<table" in said
    assert run(python, "-m", "refstudy", "--version", **options) == f"Refstudy {__version__}\n"


def kind_of(url):
    """Pages that differ in a number or a key are alike, and so are downloads of one format."""
    path = urlsplit(url).path
    if "." in path and not path.startswith("/static/"):
        return path.rpartition(".")[2]
    return re.sub(r"[\w-]*\d[\w-]*", "N", path)


def crawl(browser, *starts):
    """Follow one link, picture, style sheet or script of every kind."""
    waiting, seen = list(starts), {}
    while waiting:
        kind = kind_of(url := waiting.pop())
        if kind not in seen and urlsplit(url).netloc == urlsplit(starts[0]).netloc:
            seen[kind] = reply = browser.get(url)
            assert reply.status_code == 200, url
            if re.search("html|javascript", reply.headers["Content-Type"]):
                waiting += [
                    urljoin(str(reply.url), html.unescape(each)) for each in LINKS.findall(reply.text)
                ]
    return seen


def test_the_demo_serves_every_page_and_the_game(site, venv, source):
    demo, links = site.start("demo", "--port", 0), []
    while len(links) < 5:
        line = demo.stdout.readline()
        assert line, "the demo ended"
        links += re.findall(r"http://\S+", line)
    home, join, _, game, signin = links
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=120) as browser:
        assert "demo-try-it" in sign_in(browser, signin).text
        pages = crawl(browser, home, join, game)
        assert "SIMULATED" in pages["/studies/demo-simulated/report/"].text
        assert f"{venv}/bin/python" in pages["/models/"].text
        for name, content in tracked(source).items():
            if "/static/" in name:
                app, _, path = name.partition("/static/")
                # A task's or a question type's files are served under its name.
                folder = "".join(f"{part}/" for part in app.split("/")[2:]).replace("_", "-")
                assert browser.get(f"{home}static/{folder}{path}").content == content

        entry = browser.post(f"{home}api/join/", json={"key": join.split("/")[-1], "consent": True}).json()
        assert (
            browser.get(urljoin(home, entry["step"]["image"]["url"])).headers["Content-Type"] == "image/jpeg"
        )
        entry = browser.post(
            f"{home}api/game/join/", json={"key": game.split("/")[-1], "consent": True}
        ).json()
    with connect(f"{home.replace('http', 'ws')}ws/game/", proxy=None) as socket:
        socket.send(json.dumps({"type": "hello", "token": entry["token"]}))
        assert json.loads(socket.recv(60))["type"] == "state"


@pytest.mark.realdata
def test_the_main_job_runs_and_models_name_their_extra(site, venv, data, tmp_path):
    site.run("import_dataset", "refcoco", data / "refcoco-real/refcoco")
    site.run(
        "import_outputs", "refcoco", "unc", data / "text/model-outputs/unc_sample_expressions_testA.json"
    )
    site.serve()
    site.run("generate", "refcoco", "voa", "--split", "testA", "--system", "rules", "--n", 3)
    assert "[meteor]" in site.run("score", "refcoco", "unc", "--split", "testA").stdout
    assert "Dice" in site.run("analyse", "refcoco", "rules", "--split", "testA").stdout
    site.open_study(name="pilot", dataset="refcoco", splits=["testA"], systems=["unc", "human"], targets=5)
    site.run("simulate", "pilot", "--workers", 3)
    report = json.loads(site.run("report", "pilot", "--format", "json").stdout)
    assert report["splits"]["testA"]["systems"]["unc"]["n"] == 5
    site.run("export", "pilot", "--out", "results")
    assert {path.suffix for path in (tmp_path / "results").rglob("*")} >= {".csv", ".xlsx", ".tex", ".pdf"}

    for words in (["train", "refcoco", "base", "--arch", "lstm", "--features", "geometry"], ["worker"]):
        advice = site.run(*words, ok=False).stderr
        assert re.search(rf"\[models\].*{venv}/bin/python\S* -m pip install .*'torch>=", advice)
