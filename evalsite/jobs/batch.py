"""Working through a given set of queued jobs on this machine, beside any workers that there are."""

import os
import subprocess
import sys
from collections.abc import Collection

from django.conf import settings

from evalsite.errors import InputError
from evalsite.jobs import runner, states
from evalsite.jobs.data_worker import stop_when_asked
from evalsite.jobs.models import Job
from evalsite.jobs.submit import can_run_models
from generators.observer import Observer

LOOK_SECONDS = 0.3


def work_through(numbers: Collection[int], onlooker: Observer, processes: int = 1) -> None:
    """Run these jobs until none can go on. The onlooker's `progress` is also called while this waits.

    With several `processes`, this one only watches. Setting `runner.shutting_down` hands the jobs back.
    """
    helpers: list[subprocess.Popen[bytes]] = []
    try:
        while not runner.shutting_down.is_set() and _any_can_go_on(numbers):
            if processes > 1:
                helpers = [each for each in helpers if _is_alive(each)]
                if len(helpers) < processes and _claimable(numbers):
                    helpers.append(_start_helper(numbers, processes))
            if processes == 1 and (job := _claim_next(numbers)):
                runner.run(job, onlooker)
            else:
                runner.shutting_down.wait(LOOK_SECONDS)
            onlooker.progress("", 0, 0)
    finally:
        for helper in helpers:
            helper.communicate()  # It hands its job back and ends when its input is closed.


def help_with(numbers: Collection[int]) -> None:
    """Be one of the processes of `work_through`."""
    stop_when_asked()
    work_through(numbers, Observer())


def _any_can_go_on(numbers: Collection[int]) -> bool:
    unended = Job.objects.filter(pk__in=numbers, state__in=states.UNENDED).select_related("after")
    return any(not job.stranded and not job.obstacle for job in unended.order_by("pk"))


def _claimable(numbers: Collection[int]) -> list[int]:
    jobs = states.claimable().filter(pk__in=numbers, foreground=False)
    return list((jobs if can_run_models() else jobs.filter(needs_torch=False)).values_list("pk", flat=True))


def _claim_next(numbers: Collection[int]) -> Job | None:
    return next(filter(None, (states.claim(each, foreground=False) for each in _claimable(numbers))), None)


def _start_helper(numbers: Collection[int], among: int) -> "subprocess.Popen[bytes]":
    given = os.environ.get("OMP_NUM_THREADS", "")
    threads = str(max(1, (int(given) if given.isdecimal() else _cores()) // among))
    shares = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
    command = [sys.executable, "-m", "evalsite", "worker", "--jobs", *map(str, numbers)]
    environment = os.environ | shares | {"REFSTUDY_HOME": str(settings.HOME)}
    # In a session of its own, it hears of Ctrl+C only from this process, and never while it starts.
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, start_new_session=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_alive(helper: "subprocess.Popen[bytes]") -> bool:
    """Tell whether a helper still runs. A killed one is replaced, but one that failed would fail again."""
    if helper.poll() is None:
        return True
    helper.communicate()
    if helper.returncode > 0:
        raise InputError(f"A process that ran the jobs ended with the status {helper.returncode}.")
    return False
