import pytest
from django.core.management import call_command

from evalsite.crowd.exclusions import exclude_member
from tests.crowd import add_system, opened
from tests.recruiting.market import STAND_INS, Market
from tests.reports.games import staged

pytestmark = pytest.mark.usefixtures("blocks")


def test_a_write_up_gives_the_stored_pay_and_exclusions_and_no_ids(analyst, monkeypatch):
    opened(systems=["alpha"], targets=1, judgments=2, quorum=1, questions=[])
    with STAND_INS["mturk"]() as standin:
        market = Market("mturk", standin, monkeypatch)
        market.publish(countries=["US"], min_approval_rate=95)
        visitor = market.accept("A1SECRET").enter()
        market.wait(minutes=6)
        visitor.finish().submit()
        market.sync()
    exclude_member("pilot", "w0001", "careless")
    text = analyst.get("/studies/pilot/write-up.md").text
    for stated in (
        "through MTurk; workers had to be in US and have an approval rate of at least 95%",
        "The reward was 1.00 USD; we approved 1 submission and rejected 0",
        "We excluded 1 worker",
    ):
        assert stated in text
    wage = float(text.split("a median of ")[1].split()[0])
    assert wage == pytest.approx(10, abs=0.5)  # 1.00 for six minutes
    assert text.count("**REHEARSAL") == text.count("**INTERIM") == 2
    assert "committee approve it?** **[To fill in:" in text
    assert "A1SECRET" not in text


def test_users_text_stays_text_and_unknown_pay_is_left_blank(analyst, tmp_path):
    name = r"<b>50% \input{x}_*"
    add_system(tmp_path, name, [(ref, "it") for ref in range(24)])
    opened(systems=[name], questions=[], instructions="Look.\n\n# Now & then")
    page = analyst.get("/studies/pilot/write-up/").text
    assert "<b>" not in page
    assert "<mark>[To fill in: whether and how much they were paid]</mark>" in page
    markdown, latex = (call_command("write_up", "pilot", "--format", each) for each in ("markdown", "latex"))
    assert r"\<b\>50% \\input\{x}\_\*" in markdown
    assert r"\textless{}b\textgreater{}50\% \textbackslash{}input\{x\}\_{*}" in latex
    assert r"Look. \# Now \& then" in markdown
    assert r"Look. \# Now \& then" in latex


def test_a_game_that_only_collects_claims_no_comparison(analyst):
    staged(banned=["left"])
    text = analyst.get("/studies/play/write-up.md").text
    assert "Speakers could not use “left”" in text
    assert "Holm" not in text
    assert "Criterion" not in text
