import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from evalsite import server
from evalsite.console.signin import signin_link
from evalsite.demo.studies import prepare_demo
from evalsite.studies.lifecycle import join_link


class Command(BaseCommand):
    help = "Run the site with drawn scenes, studies filled by simulated workers, and two to try."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_address_options(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        listener = server.listen(host, port)
        print("Preparing the demo ...", file=sys.stderr)
        locate, rate_set = prepare_demo()
        print(
            f"\nRefstudy is at {server.site_url()}/ (Ctrl+C stops it)\n\n"
            f"Try a study as a worker:\n  {join_link(locate)}\n\n"
            f"Or one that rates sets of descriptions:\n  {join_link(rate_set)}\n\n"
            f"Sign in to see results (the link works once):\n  {signin_link('demo')}\n",
            flush=True,
        )
        server.serve(listener)
