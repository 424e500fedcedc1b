"""From an empty installation to a LaTeX table, by pages alone."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests import samples
from tests.browser.chromium import DESKTOP, PHONE, assert_accessible

PICTURES = 30
ELSEWHERE = [
    *("/", "/people/", "/log/", "/accounts/password/", "/planner/", "/jobs/", "/models/", "/models/train/"),
    *("/models/rules/", "/datasets/", "/datasets/1/browse/", "/datasets/1/scores/"),
    *(f"/studies/first/{tab}/" for tab in ("workers", "pay", "write-up")),
]


def looked_at(page):
    """Accessible, and no wider than a phone."""
    page.wait_for_load_state()
    assert_accessible(page)
    page.set_viewport_size(PHONE["viewport"])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    page.set_viewport_size(DESKTOP["viewport"])


def follow(page, name):
    with page.expect_navigation(timeout=60_000):
        page.get_by_role("link", name=name).or_(page.get_by_role("button", name=name)).first.click(
            timeout=60_000
        )
    looked_at(page)


def test_a_researcher_needs_no_command_but_serve(installation, new_page, tmp_path):
    samples.write_unc(tmp_path / "data", PICTURES)
    archive = shutil.make_archive(tmp_path / "blocks", "zip", tmp_path / "data")
    outputs = samples.write_outputs(
        tmp_path / "outputs.json", [(ref, "nothing here") for ref in range(2 * PICTURES)]
    )
    installation.serve()
    page = new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(installation.server.stdout.readline().split()[-1])
    follow(page, "Continue as researcher")

    follow(page, "Upload a dataset")
    page.get_by_label("Name", exact=True).fill("blocks")
    page.get_by_label("Dataset files").set_input_files(archive)
    follow(page, "Preview")
    expect(page.locator(".scene image").first).to_be_visible(timeout=60_000)
    looked_at(page)
    follow(page, "Import dataset")
    follow(page, "Continue")
    follow(page, "Upload outputs")
    page.get_by_label("System name").fill("50% & more")
    page.get_by_label("Outputs file").set_input_files(outputs)
    follow(page, "Preview")
    expect(page.get_by_role("cell", name="nothing here").first).to_be_visible(timeout=60_000)
    looked_at(page)
    follow(page, "Import outputs")
    follow(page, "Continue")

    follow(page, "New study")
    page.get_by_role("radio", name="Find the object").check()
    follow(page, "Continue")
    page.get_by_label("Name", exact=True).fill("first")
    for choice in ("testA", "50% & more", "human"):
        page.get_by_role("checkbox", name=choice).check()
    page.locator("[name=targets]").fill("6")
    page.locator("[name=batch]").fill("6")
    follow(page, "Save the draft")
    expect(page.get_by_text("80%").first).to_be_visible()
    follow(page, "Review the stimuli")
    follow(page, "Back to the draft")
    follow(page, "Open the study")

    page.get_by_role("button", name="Fill with simulated workers").click()
    expect(page.get_by_text("Simulated workers have made")).to_be_visible(timeout=60_000)
    looked_at(page)
    follow(page, "Close")
    follow(page, "Results")
    with page.expect_download() as download:
        page.get_by_role("link", name="TEX of Human evaluation").click()
    table = Path(download.value.path()).read_text()
    assert r"\begin{tabular}" in table
    assert "SIMULATED" in table
    # Nobody can find what a system does not describe.
    assert r"50\% \& more & 6 & 0.0\%" in table

    page.locator("table a").first.click()
    expect(page.locator(".scene").first).to_be_visible()
    looked_at(page)
    for address in ELSEWHERE:
        assert page.goto(installation.url + address).ok
        looked_at(page)
