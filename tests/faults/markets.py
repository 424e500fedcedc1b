"""The crowd services' stand-ins, which can hold a payment in mid-call."""

import threading
from contextlib import ExitStack

from marketplace.standin import StandIn
from mturk.standin.server import MTurkStandIn
from prolific.standin.server import ProlificStandIn

PAYING = {"ApproveAssignment", "SendBonus", "transition_submission", "pay_bonus"}


class Markets:
    def __init__(self, stack: ExitStack) -> None:
        self.by_name: dict[str, StandIn] = {
            "mturk": MTurkStandIn(),
            "prolific": ProlificStandIn(bonus_delay=1),
        }
        self.open = threading.Event()
        """While it is clear, a paying call waits. It is carried out later, even if its caller is dead."""
        self.open.set()
        self.is_holding = False
        for standin in self.by_name.values():
            stack.enter_context(standin).faults = self._hold
        stack.callback(self.open.set)

    def _hold(self, operation: str) -> None:
        if operation in PAYING and not self.open.is_set():
            self.is_holding = True
            self.open.wait()
            self.is_holding = False
