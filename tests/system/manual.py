"""Read the examples of the user docs, and run them as a reader would."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress

from tests.installation import MANAGE
from tests.system.proxies import free_port

ROOT = MANAGE.parent
PAGES = {
    page.stem: page
    for page in [ROOT / "README.md", *ROOT.glob("docs/researcher/*.md"), *ROOT.glob("docs/analyst/*.md")]
} | {"backups": ROOT / "docs/operator/backups.md", "tutorial": ROOT / "docs/tutorial.md"}
EXAMPLE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"@([\w-]+) (\d+)")
RUNNABLE = ("", "sh", "python", "toml", "csv")

HELPERS = """
set -e
serving() { until grep -qs "Refstudy is at" serve.log; do sleep 0.2; done; }
python() { $PYTHON "$@"; }
refstudy() {
  if [ "$1" = serve ]; then $REFSTUDY serve --port 0 > serve.log & serving; else $REFSTUDY "$@"; fi
}
open_study() {
  printf 'name="%s"\\ntask="locate"\\ndataset="refcoco"\\nsplits=["testA", "testB"]\\n' "$1" > "$1.toml"
  printf 'systems=["baseline", "ours"]\\ntargets=%s\\n' "${3:-8}" >> "$1.toml"
  [ -z "$2" ] || cat "$2" >> "$1.toml"
  refstudy study create "$1.toml"
  refstudy study open "$1"
}
"""
# What would install, download or wait for a key, or depends on the reader's machine, is changed.
LOCAL = {
    "make install && . .venv/bin/activate": "",
    "make install EXTRAS= && . .venv/bin/activate": "",
    "score shapes ": "score --no-meteor shapes ",
    "export rehearsal ": "export --no-meteor rehearsal ",
    "pdflatex paper": "pdflatex -halt-on-error paper",
    "/mnt/safe/refstudy-20270114-020000.zip": "safe/*.zip",
    "/mnt/safe/": "safe/",
    "&    # or mturk": "> stand-in.log & until [ -s stand-in.log ]; do sleep 0.2; done",
    "fetch_pictures ": "fetch_pictures --from http://127.0.0.1:8100 ",
    "recruit reconcile": "recruit reconcile <<< yes",
    "--budget 50": "--budget 50 <<< yes",
}


def examples_of(page):
    return EXAMPLE.findall(PAGES[page].read_text("utf-8"))


def expanded(line):
    """`@PAGE N FILE` saves a file's example, and `@PAGE N OLD=NEW` changes a few words in commands."""
    if not (call := CALL.match(line)):
        return line
    language, text = examples_of(call[1])[int(call[2]) - 1]
    rest = line[call.end() :].strip()
    if language == "python":
        return f"{sys.executable} -c {shlex.quote(text)}"
    if language in ("toml", "csv"):
        return f"printf %s {shlex.quote(text)} > {rest}"
    for old, new in [*LOCAL.items(), ("8100", str(free_port())), *([rest.split("=")] if rest else [])]:
        text = text.replace(old, new)
    return text


def follow(script, folder):
    """Run a script in `folder`, as a reader whose home it is, and give what it printed."""
    environment = os.environ | {
        "HOME": str(folder),
        "REFSTUDY_HOME": str(folder / "refstudy-data"),
        "REFSTUDY": f"{sys.executable} {MANAGE}",
        "PYTHON": sys.executable,
        "PYTHONPATH": str(ROOT),
        "PYTHONUNBUFFERED": "1",
    }
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    text = "\n".join([HELPERS, "set -x", *(expanded(line.strip()) for line in script.splitlines())])
    with (folder / "printed").open("w") as log:
        shell = subprocess.Popen(
            ["bash", "-c", text], cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
        )
        try:
            code = shell.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    printed = (folder / "printed").read_text()
    assert code == 0, printed[-1200:]
    return printed
