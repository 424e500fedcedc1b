"""Refstudy's Django project."""

import sys

import generators  # noqa: F401  It sets what torch reads on import, before a command or worker can import torch.

# Every way of starting passes here first, before an import or a system call can fail in a puzzling way.
if sys.platform == "win32":
    sys.exit(
        "Refstudy does not run on Windows itself. It runs on Linux, on macOS, and on Windows through WSL.\n"
        "Run `wsl --install` in PowerShell, open the Linux terminal that it adds, and install Refstudy there."
    )
