"""A local server that plays Prolific: its API and its marketplace."""

from prolific.standin.server import ProlificStandIn

__all__ = ["ProlificStandIn"]
