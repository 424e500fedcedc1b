"""A researcher's Prolific account: its project, and whether its token, currency and filters fit an offer."""

from collections.abc import Callable

from analysis.messages import Message, Option, Remedy, message_of
from evalsite.errors import InputError
from evalsite.recruiting.offer import Offer
from evalsite.recruiting.services.prolific.draft import filters_of
from marketplace.errors import Busy, Refused
from prolific.client import Client
from prolific.records import Project
from prolific.transport import token_for


def check(client: Client, offer: Offer, project: Callable[[], Project]) -> None:
    """Raise `InputError` if the account cannot take the offer. The project is sought only with a token."""
    try:
        token_for(client.endpoint)
    except Busy as error:
        raise InputError(str(error)) from None
    try:
        currency = client.balance(project().workspace).currency_code
        filters_of(client, offer, [])
    except Refused as error:
        raise InputError(message_of(error), " Check PROLIFIC_TOKEN." if error.code == "401" else "") from None
    if currency != offer.currency:
        raise InputError(
            f"This Prolific workspace pays in {currency}, not {offer.currency}. ",
            f"Give the reward and budget in {currency}",
            Remedy(f", with --currency {currency}.", "."),
            field="currency",
        )


def find_project(client: Client, project: str) -> Project:
    """Find the project that is named, or else the account's only one."""
    if project:
        try:
            return client.project(project)
        except Refused as error:
            if error.code != "404":
                raise
    projects = [
        Project(id=row.id, title=f"{workspace.title} / {row.title}", workspace=workspace.id)
        for workspace in client.workspaces()
        for row in client.projects(workspace.id)
    ]
    if not projects:
        raise Refused("This Prolific account has no project. Create one on Prolific's website.")
    if len(projects) == 1 and not project:
        return projects[0]
    problem = (
        f"Prolific has no project {project}" if project else "This Prolific account has several projects"
    )
    choices = "".join(f"\n  {row.id}  {row.title}" for row in projects)
    where = Remedy("", ", under “More settings”")
    raise Refused(Message(f"{problem}. Choose one with ", Option("project"), where, f":{choices}"))
