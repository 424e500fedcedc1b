"""Commands, forms and pages learn all that they know of a recruiter from its own class."""

import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.management import call_command
from django.http import QueryDict

from analysis.messages import on_page
from evalsite.console.studies.forms import PublishForm
from evalsite.errors import InputError
from evalsite.recruiting.management.commands.recruit import Command
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import SERVICES, service_class, service_of
from tests.crowd import opened
from tests.recruiting.market import only_prolific
from tests.toys import course_credit


def test_a_toy_recruiter_is_offered_published_and_handed_work(blocks, client, monkeypatch):
    monkeypatch.setitem(SERVICES, "credit", "tests.toys.course_credit.CourseCredit")
    form = PublishForm(opened(), None, QueryDict())
    assert [route for route, _ in form.fields["route"].choices] == [
        *("prolific live", "link none", "prolific stand-in", "mturk stand-in", "mturk live", "mturk sandbox"),
        "credit none",
    ]
    assert list(form.fields)[8:12] == ["review", "project", "days", "description"]
    call_command(
        "recruit", "publish", "pilot", "--service", "credit", "--reward", "1", "--budget", "99", "--yes"
    )
    page = client.get(Posting.objects.get().task_url)
    assert "Claim your credit" in page.text
    assert "form-action https://*.campus.example" in page["Content-Security-Policy"]


def test_the_guide_shows_the_toy_as_it_is():
    source = Path(course_credit.__file__).read_text()
    guide = Path(__file__).parents[2] / "docs/contributor/recruiters.md"
    assert source[source.index("from evalsite") :] in guide.read_text()


def test_a_stand_in_pays_only_in_its_services_currencies():
    with pytest.raises(InputError, match=r"^MTurk pays in USD only\.$"):
        Command().stand_in("mturk", 0, 0, "GBP")
    with service_class("prolific").stand_in(0, "GBP") as standin:
        assert standin.account.currency == "GBP"


def test_only_mturks_sandbox_is_one():
    def is_sandbox(service, endpoint):
        terms = {"title": "t", "description": "d", "reward": Decimal(1), "minutes": 1}
        return service_of(Posting(service=service, endpoint=endpoint, terms=terms)).is_sandbox

    assert is_sandbox("mturk", "https://mturk-requester-sandbox.us-east-1.amazonaws.com")
    assert not is_sandbox("mturk", "https://mturk-requester.us-east-1.amazonaws.com")
    assert not is_sandbox("link", "")


@only_prolific
@pytest.mark.parametrize(("field", "given"), [("currency", "GBP"), ("project", "lost")])
def test_an_offers_fault_names_a_flag_in_the_terminal_and_a_field_on_a_page(blocks, market, field, given):
    opened()
    with pytest.raises(InputError, match=f"--{field}") as raised:
        market.propose(**{field: given})
    assert raised.value.field == field
    assert "--" not in on_page(raised.value)


def test_listing_the_recruiters_does_not_load_boto3():
    program = (
        "import django, sys; django.setup(); from evalsite.recruiting.services import all_services; "
        "all_services(); sys.exit('boto3' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
