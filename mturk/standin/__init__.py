"""A local server that speaks MTurk's wire protocol, and has a small marketplace."""

from mturk.standin.server import MTurkStandIn

__all__ = ["MTurkStandIn"]
