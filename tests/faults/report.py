"""The two tables that a drill ends with."""

from tabulate import tabulate

from tests.faults.blows import Blow
from tests.faults.checks import Check

HEADERS = ["fault", "times", "answers in flight", "moves in flight", "failed calls", "longest recovery, s"]


def report(blows: list[Blow], results: list[Check]) -> str:
    faults = []
    for name in sorted({each.fault for each in blows}):
        _, answers, moves, failures, seconds = zip(*(b for b in blows if b.fault == name), strict=True)
        faults.append((name, len(seconds), sum(answers), sum(moves), sum(failures), max(seconds)))
    rows = [
        (each.claim, each.cases, "yes" if each.holds else f"NO ({len(each.faults) or 'untried'})")
        for each in results
    ]
    return "\n\n".join(
        [
            tabulate(faults, HEADERS, floatfmt=".1f", intfmt=","),
            tabulate(rows, ["check", "cases", "holds"], intfmt=","),
            *(f"{each.claim}: not so for {each.faults[:3]}" for each in results if each.faults),
        ]
    )
