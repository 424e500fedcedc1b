import sys
from argparse import ArgumentParser
from typing import Any

from evalsite.backups.keys import claim_database
from evalsite.cli import commands
from evalsite.console.accounts.signin import signin_link
from evalsite.demo.experiment import queue_experiment
from evalsite.demo.studies import prepare_demo, prepare_game
from evalsite.demo.training import queue_training
from evalsite.jobs.sidecars import add_worker_option, supervise, supervise_plain_jobs
from evalsite.jobs.submit import INSTALL_MODELS, can_run_models
from evalsite.recruiting.schedule import supervise_schedule
from evalsite.server import site

TRAINING = "Background jobs train a small speaker and run 18 decoders on it; the Models page lists them."
NO_TRAINING = f"The demo runs without models, so it trains no speaker. {INSTALL_MODELS}"


class Command(commands.Command):
    help = "Run the site with drawn scenes, studies filled by simulated workers, two to try, and a game."

    def add_arguments(self, parser: ArgumentParser) -> None:
        site.add_address_options(parser)
        add_worker_option(parser, default=True)

    def handle(self, *, host: str, port: int, worker: bool, **_: Any) -> None:
        claim_database()
        listener = site.listen(host, port)
        print("Preparing the demo ...", file=sys.stderr)
        locate, rate_set = prepare_demo()
        game_link = prepare_game()
        if can_run_models():
            queue_training()
        queue_experiment()
        supervise_plain_jobs()
        if worker:
            supervise()
            supervise_schedule()
        print(
            f"\nRefstudy is at {site.site_url()}/ (Ctrl+C stops it)\n\n"
            f"Try a study as a worker:\n  {locate.join_link}\n\n"
            f"Or one that rates sets of descriptions:\n  {rate_set.join_link}\n\n"
            f"Play the ReferIt game, alone or from two browsers:\n  {game_link}\n\n"
            f"Sign in to see results (the link works once):\n  {signin_link('demo')}\n\n"
            f"{TRAINING if can_run_models() else NO_TRAINING}\n",
            flush=True,
        )
        site.serve(listener)
