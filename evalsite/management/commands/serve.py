from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from evalsite import server


class Command(BaseCommand):
    help = "Run the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_address_options(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        listener = server.listen(host, port)
        print(f"Refstudy is at {server.site_url()}/ (Ctrl+C stops it)", flush=True)
        server.serve(listener)
