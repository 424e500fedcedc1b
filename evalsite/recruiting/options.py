"""The options of the `recruit` command."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from decimal import Decimal

from django.forms import IntegerField

from evalsite.recruiting.services import SERVICES, all_services, stand_ins
from marketplace.money import parse_amount

ACTIONS = {
    "quote": "show what publishing would cost, and spend nothing",
    "publish": "offer an open study or game to workers",
    "sync": "fetch the work, pay what is finished, and keep the places right",
    "status": "show places, spending, the real hourly wage and any problem",
    "workers": "list the submissions with time and pay",
    "extend": "add places",
    "budget": "change the cap on spending",
    "stop": "take the posting down; those at work can finish and are paid",
    "resume": "list a posting again that was paused on the service's own site",
    "approve": "pay submissions that await a decision",
    "reject": "refuse to pay a submission",
    "decline": "leave work unpaid that was returned or timed out",
    "mark-paid": "record that you have paid what is owed on a plain link",
    "dismiss": "clear the notice of a ledger entry that failed",
    "bonus": "pay a bonus; the same amount for the same reason is paid once",
    "top-up": "bring every paid worker up to an hourly wage",
    "ledger": "list everything that was asked of the service",
    "resend": "send an uncertain entry again, once you have seen that it was not done",
    "reconcile": "after a restore, learn what the services did since the backup, and let payments go on",
    "schedule": "sync every minute, until stopped",
    "stand-in": "run a local stand-in for a service, to rehearse on for free",
}
EVERYONE = {
    "approve": "all that await a decision",
    "decline": "all that were returned or timed out, and await a decision",
    "bonus": "all who have been paid",
    "mark-paid": "all who are owed anything",
}
"""The actions that take several workers, and what --all means for each."""
CONFIRMED = (*EVERYONE, "publish", "extend", "budget", "resume", "reject", "top-up", "resend", "reconcile")


def amount(text: str) -> Decimal:
    try:
        return parse_amount(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error


def add_options(actions: Mapping[str, ArgumentParser]) -> None:
    for name in actions.keys() - {"reconcile", "schedule", "stand-in"}:
        actions[name].add_argument("name", nargs="?" if name == "sync" else None, help="a study or a game")
    for name in ("quote", "publish"):
        _add_offer(actions[name], is_binding=name == "publish")
    for name in CONFIRMED:
        actions[name].add_argument("--yes", action="store_true", help="do not ask for confirmation")
    for name, everyone in EVERYONE.items():
        actions[name].add_argument("who", nargs="*", help="workers or submissions, from `recruit workers`")
        actions[name].add_argument("--all", action="store_true", help=everyone)
    actions["dismiss"].add_argument("keys", nargs="*", help="of entries, as `recruit status` gives them")
    actions["dismiss"].add_argument("--all", action="store_true", help="every failure")
    actions["bonus"].add_argument("--amount", type=amount, required=True)
    actions["reject"].add_argument("who", nargs=1)
    for name in ("reject", "bonus"):
        actions[name].add_argument(
            "--reason", required=True, help="the worker reads it, except with a Prolific bonus"
        )
    actions["top-up"].add_argument("--wage", type=amount, required=True, help="an hour")
    actions["extend"].add_argument("--places", type=int, required=True, help="how many more")
    actions["budget"].add_argument("amount", type=amount)
    actions["budget"].add_argument("--posting", type=int, metavar="NUMBER", help="default: the latest")
    actions["resend"].add_argument("key", help="as `recruit ledger` lists it")
    actions["workers"].add_argument("--ids", action="store_true", help="show the service's worker ids")
    for name, more in (("status", []), ("workers", ["csv"]), ("ledger", ["csv"])):
        actions[name].add_argument("--format", choices=["text", "json", *more], default="text")
    actions["stand-in"].add_argument("service", choices=sorted(stand_ins()))
    currencies = dict.fromkeys(code for service in all_services().values() for code in service.currencies)
    actions["stand-in"].add_argument("--currency", type=str.upper, choices=list(currencies), default="USD")
    actions["stand-in"].add_argument("--port", type=int, default=0, help="default: any free one")
    actions["stand-in"].add_argument(
        "--faults",
        type=float,
        default=0,
        metavar="SHARE",
        help="of API calls that are throttled, fail or lose their reply",
    )


def _add_offer(parser: ArgumentParser, is_binding: bool) -> None:
    add = parser.add_argument
    add("--service", choices=sorted(SERVICES), required=True)
    add("--endpoint", default="", help="live, sandbox (MTurk), or an address such as a stand-in's")
    add("--reward", type=amount, required=True, help="for one worker, such as 1.50")
    add("--budget", type=amount, required=is_binding, help="the cap on rewards, bonuses and fees together")
    add("--currency", type=str.upper, help="default: USD")
    add("--places", type=int, help="workers wanted; default: until it is full")
    add("--minutes", type=int, help="how long it takes; default: a guess from the design")
    add("--title")
    add("--description")
    add("--countries", nargs="+", type=str.upper, metavar="CODE", help="such as US GB")
    add("--min-approval-rate", type=int, metavar="PERCENT")
    add("--min-approved", type=int, metavar="COUNT", help="tasks approved before")
    add("--keep-out", nargs="+", metavar="NAME", help="the workers of these studies or games")
    settings = {name: each for service in all_services().values() for name, each in service.settings.items()}
    for name, (about, field) in settings.items():
        add(f"--{name.replace('_', '-')}", type=int if isinstance(field, IntegerField) else str, help=about)
    add("--review", choices=["auto", "manual"], help="auto, the default, pays finished work at each sync")
