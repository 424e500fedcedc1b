"""What the command says of itself."""

import subprocess
import sys
import tomllib

from django.core.management import get_commands

from analysis import __version__
from evalsite import extras
from evalsite.usage import COMMANDS
from tests.installation import MANAGE, Installation


def test_help_lists_every_command_and_no_other():
    listed = {name for group in COMMANDS.values() for name in group}
    ours = {name for name, app in get_commands().items() if app.startswith("evalsite")}
    assert listed == ours - {"analyze"} | {"check"}


def test_help_and_version_speak_of_refstudy_and_store_nothing(tmp_path):
    with Installation(tmp_path / "home") as site:
        assert site.run("--version").stdout == f"Refstudy {__version__}\n"
        assert "import_dataset" in site.run("help").stdout
        assert not site.home.exists()
        options = site.run("help", "report").stdout
    assert "--quorum" in options
    assert "--pythonpath" not in options


def test_a_users_own_analysis_script_does_not_stop_the_processes_beside_the_site(tmp_path):
    (tmp_path / "analysis.py").write_text("raise SystemExit(3)")
    assert b"Refstudy" in subprocess.check_output([sys.executable, "-m", "evalsite", "version"], cwd=tmp_path)


def test_the_advice_on_an_extra_names_what_the_project_declares(monkeypatch):
    declared = tomllib.loads(MANAGE.with_name("pyproject.toml").read_text())["project"]
    assert extras.EXTRAS.items() <= declared["optional-dependencies"].items()
    monkeypatch.setattr(sys, "executable", "/my lab/bin/python")
    assert extras.install_command("postgres") == "'/my lab/bin/python' -m pip install 'psycopg[binary]>=3.2'"
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert extras.install_command("s3").startswith("uv pip install --python '/my lab/bin/python' 'django-")
