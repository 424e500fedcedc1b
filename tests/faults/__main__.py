import signal
import subprocess
import sys
from tempfile import TemporaryDirectory

from tests.faults import sandbox
from tests.faults.plan import read_plan

WINDING_UP_SECONDS = 20


def main() -> int | str:
    plan = read_plan(sys.argv[1:])
    if needs := sandbox.lacking(plan.database):
        return f"The drill needs {', '.join(needs)}."
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="faults-", ignore_cleanup_errors=True) as scratch:
        command = [*sandbox.ENTER, sys.executable, "-m", "tests.faults.drill", scratch, *sys.argv[1:]]
        try:
            # When the first process of a namespace ends, the kernel ends all the others.
            return subprocess.run(
                command, timeout=60 * plan.minutes + WINDING_UP_SECONDS, start_new_session=True
            ).returncode
        except subprocess.TimeoutExpired:
            return f"The drill was stopped after {plan.minutes:g} minutes."
        except KeyboardInterrupt:
            return 130


sys.exit(main())
