"""What `make install` runs: pip, and pip again without the models if PyTorch has no wheel for this machine.

Usage: install.py EXTRAS PIP_INSTALL_COMMAND...
"""

import re
import subprocess
import sys

NEED_TORCH = {"models", "transformers"}
NOT_FOUND = re.compile(r"No matching distribution found for torch(vision)?(?![\w-])")
CONFLICT = "ResolutionImpossible"
# When pip cannot reach an index, it says this first, and then that it found nothing.
UNREACHABLE = re.compile(r"Retrying \(|Could not fetch URL")
WITHOUT_MODELS = (
    "The PyTorch in requirements.txt has no wheel for this machine, as on Intel Macs and macOS 13.\n"
    "Going on without models: everything works but training neural speakers and generating with them."
)


def install(extras: list[str], pip: list[str]) -> int:
    """Returns pip's exit status. Every other failure is shown as pip worded it."""
    status, errors = _run([*pip, "--editable", f".[{','.join(extras)}]" if extras else "."])
    if status and NEED_TORCH.intersection(extras) and _lacks_wheel(errors, pip):
        print(WITHOUT_MODELS, flush=True)
        return install([each for each in extras if each not in NEED_TORCH], pip)
    sys.stderr.write(errors)
    return status


def _lacks_wheel(errors: str, pip: list[str]) -> bool:
    if CONFLICT in errors and not NOT_FOUND.search(errors):
        # A pinned version that is missing reads like any conflict. Asked for alone, it can have no other.
        errors += (alone := _run([*pip, "--dry-run", "--no-deps", "torch", "torchvision"])[1])
        return bool(CONFLICT in alone or NOT_FOUND.search(alone)) and not UNREACHABLE.search(errors)
    return bool(NOT_FOUND.search(errors)) and not UNREACHABLE.search(errors)


def _run(command: list[str]) -> tuple[int, str]:
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace", check=False)
    return done.returncode, done.stderr


if __name__ == "__main__":
    sys.exit(install(re.findall(r"[\w-]+", sys.argv[1]), sys.argv[2:]))
