"""What a server has cost so far."""

from contextlib import suppress

import psutil


def cpu_seconds(*roots: int) -> float:
    """User and system time of these processes and all their descendants, ended ones too."""
    total = 0.0
    for root in map(psutil.Process, roots):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total
