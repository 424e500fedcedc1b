"""Running Meteor 1.5, the Java program that pycocoevalcap ships, without ever waiting on it for good."""

import shutil
import subprocess
import threading
import weakref
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO

import numpy as np

from analysis.scores.metric import MetricError
from analysis.scores.ngrams import Floats

VERSION = "1.5"
STATISTICS = 23
PATIENCE = 180.0
"""Seconds to wait for one answer. The first comes only once the paraphrase table is loaded."""

# Left to the machine's locale, Java would misread non-ASCII text and decimal points.
_JAVA_OPTIONS = [
    "-Xmx2G",
    "-XX:+UseSerialGC",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
]


class MeteorError(MetricError):
    """METEOR is not installed, or Java failed. The message is one line for the user."""


def meteor_problem() -> str | None:
    """Give the one line that says how to get METEOR, or None if it is installed."""
    steps = (
        [] if _jar() else ["add the extra [meteor] (`pip install pycocoevalcap`, in Refstudy's environment)"]
    )
    if not shutil.which("java"):
        steps.append("install Java (such as `apt install default-jre-headless`)")
    return f"To get METEOR, {' and '.join(steps)}." if steps else None


def _jar() -> Path | None:
    package = find_spec("pycocoevalcap")
    folders = (package and package.submodule_search_locations) or []
    jars = (Path(folder) / "meteor" / f"meteor-{VERSION}.jar" for folder in folders)
    return next((jar for jar in jars if jar.is_file()), None)


class Meteor(AbstractContextManager["Meteor"]):
    """One Java process for many calls, since it takes seconds to start. Close it, or use `with`."""

    def __init__(self) -> None:
        if problem := meteor_problem():
            raise MeteorError(problem)
        command = ["java", *_JAVA_OPTIONS, "-jar", str(_jar()), "-", "-", "-stdio", "-l", "en", "-norm"]
        try:
            java = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
        except OSError as error:
            raise MeteorError(f"METEOR failed: Java did not start ({error.strerror}).") from error
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        self._turn = threading.Lock()
        self._stop = weakref.finalize(self, _stop, java, self._requests)
        # A pipe can block for ever in either direction; a queue can be waited on with a limit.
        threading.Thread(target=_send, args=(java.stdin, self._requests), daemon=True).start()
        threading.Thread(target=_receive, args=(java.stdout, self._replies), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stop()

    def align(self, requests: Sequence[Sequence[str]]) -> Floats:
        """Count matches for each request, which is tokenized references and then the candidate."""
        lines = "".join(f"SCORE ||| {' ||| '.join(request)} \n" for request in requests)
        with self._turn:
            if not self._stop.alive:
                raise MeteorError("METEOR failed: its Java process has been closed.")
            try:
                self._requests.put(lines.encode())
                return np.array([self._reply() for _ in requests], float).reshape(-1, STATISTICS)
            except BaseException:
                # Replies still on their way would be taken for the next call's.
                self.close()
                raise

    def _reply(self) -> list[float]:
        said: list[str] = []
        with suppress(Empty):
            while len(said) < 100 and (line := self._replies.get(timeout=PATIENCE)) is not None:
                with suppress(ValueError):
                    if len(numbers := [float(field) for field in line.split()]) == STATISTICS:
                        return numbers
                said.append(line.decode(errors="replace").strip())
            reason = " ".join(line for line in said if not line.startswith(("at ", "Picked up")))
            raise MeteorError(f"METEOR failed: Java stopped ({reason[:300] or 'without a message'}).")
        raise MeteorError(f"METEOR failed: Java gave no answer for {PATIENCE:g} seconds.")


def _send(pipe: IO[bytes], requests: "SimpleQueue[bytes | None]") -> None:
    with suppress(OSError), pipe:
        while (lines := requests.get()) is not None:
            pipe.write(lines)
            pipe.flush()


def _receive(pipe: IO[bytes], replies: "SimpleQueue[bytes | None]") -> None:
    with pipe:
        for line in pipe:
            replies.put(line)
    replies.put(None)


def _stop(java: "subprocess.Popen[bytes]", requests: "SimpleQueue[bytes | None]") -> None:
    requests.put(None)
    java.kill()
    java.wait()
