from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand

from evalsite import server
from evalsite.console.signin import signin_link
from evalsite.jobs.supervisor import add_worker_option, supervise, supervise_plain_jobs
from evalsite.recruiting.schedule import supervise_schedule


class Command(BaseCommand):
    help = "Run the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_address_options(parser)
        add_worker_option(parser, default=not settings.REDIS_URL)

    def handle(self, *, host: str, port: int, worker: bool, **_: Any) -> None:
        listener = server.listen(host, port)
        supervise_plain_jobs()
        if worker:
            supervise()
            supervise_schedule()
        print(f"Refstudy is at {server.site_url()}/ (Ctrl+C stops it)", flush=True)
        if not User.objects.exclude(last_login=None).exists():
            print(f"Sign in (the link works once): {signin_link('researcher')}", flush=True)
        server.serve(listener)
