"""An experiment from its file to its zip, by pages alone."""

import zipfile

from playwright.sync_api import expect

from tests.browser.test_console_journey import follow, looked_at
from tests.experiments.steps import STUDY, text

ROWS = [{"system": "rule"}, {"system": "voa", "against": ["rule"]}]
FILE = text(
    name="by-pages",
    systems={"rule": {"speaker": "type-only"}, "voa": {"speaker": "voa"}},
    tables=[{"name": "table1", "kind": "scores", "rows": ROWS}],
    figures=[{"name": "figure1", "kind": "examples", "systems": ["rule", "voa"], "count": 2}],
    studies=[STUDY | {"name": "from-an-experiment", "batch": 2}],
)


def test_a_researcher_mends_a_file_runs_it_and_downloads_its_folder(site, new_page):
    page = new_page()
    page.goto(site.run("signin").stdout.strip())
    follow(page, "Continue as researcher")
    follow(page, "Experiments")
    follow(page, "New experiment")
    follow(page, "Paste it instead")
    editor = page.get_by_label("Experiment file")
    editor.fill(FILE.replace("type-only", "type-onyl"))
    follow(page, "Check the file")
    expect(page.locator(".errorlist")).to_contain_text("type-onyl")
    editor.fill(editor.input_value().replace("type-onyl", "type-only"))
    follow(page, "Check the file")
    expect(page.get_by_role("status")).to_have_text("4 jobs.")
    follow(page, "Start the experiment")

    # The link comes with no reload.
    follow(page, "See the results")
    expect(page.get_by_role("columnheader", name="testA").first).to_be_visible()
    figure = page.locator("figure img").first
    figure.scroll_into_view_if_needed()
    expect(figure).not_to_have_js_property("naturalWidth", 0)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download everything").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read("experiment.toml").decode() == FILE
        assert "tables/table1.tex" in archive.namelist()
    for link in ("Write-up", "Steps", "Overview"):
        follow(page, link)
    expect(page.get_by_role("link", name="from-an-experiment")).to_be_visible()
    for address in (page.url + "file/", site.url + "/experiments/", site.url + "/jobs/"):
        assert page.goto(address).ok
        looked_at(page)
