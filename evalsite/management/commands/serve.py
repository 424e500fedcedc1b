import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from evalsite.backups.keys import claim_database
from evalsite.cli import commands
from evalsite.console.accounts.signin import signin_link
from evalsite.jobs.sidecars import add_worker_option, supervise, supervise_plain_jobs
from evalsite.recruiting.schedule import supervise_schedule
from evalsite.server import site
from evalsite.withdrawals.upkeep import supervise_withdrawals


class Command(commands.Command):
    help = "Run the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        site.add_address_options(parser)
        add_worker_option(parser, default=not settings.REDIS_URL)
        parser.add_argument(
            "--processes", type=int, default=1, metavar="N", help="web processes; several need REDIS_URL"
        )
        parser.add_argument(
            "--site-only",
            action="store_true",
            help="run no jobs and no schedule: for a further machine with a REFSTUDY_HOME of its own",
        )
        parser.add_argument(
            "--new-key",
            action="store_true",
            help="once, if the secret key is lost: stop every posting first, since its work will not match",
        )

    def handle(
        self, *, host: str, port: int, worker: bool, processes: int, site_only: bool, new_key: bool, **_: Any
    ) -> None:
        site.require_room_for(processes)
        claim_database(new_key=new_key)
        listener = site.listen(host, port)
        supervise_withdrawals()
        if not site_only:
            supervise_plain_jobs()
        if worker and not site_only:
            supervise()
            supervise_schedule()
        print(f"Refstudy is at {site.site_url()}/ (Ctrl+C stops it)", flush=True)
        if not User.objects.exclude(last_login=None).exists():
            print(_way_in(), flush=True)
        site.serve(listener, processes)


def _way_in() -> str:
    # A public site's output is kept in a log, which others may read.
    if settings.PUBLIC_URL and not sys.stdout.isatty():
        return "To sign in, run `refstudy signin`."
    return f"Sign in (the link works once): {signin_link('researcher')}"
