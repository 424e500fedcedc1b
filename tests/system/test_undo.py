"""A wrong dataset and a misnamed system are undone through the pages alone, and a bucket is freed too."""

import re

from playwright.sync_api import expect

from tests import samples
from tests.browser.conftest import browser, chromium, launch_options, new_page  # noqa: F401
from tests.browser.test_console_journey import follow
from tests.installation import prepared
from tests.system.test_deployment import bucket


def test_mistakes_are_undone_in_the_console(installation, new_page, tmp_path):  # noqa: F811
    installation.run("import_dataset", "blocks", samples.write_unc(tmp_path / "right", 4))
    installation.run("import_dataset", "wrong", samples.write_unc(tmp_path / "wrong", 6))
    outputs = samples.write_outputs(tmp_path / "outputs.json", [(ref, "that one") for ref in range(8)])
    installation.run("import_outputs", "blocks", "baem", outputs)
    design = {"dataset": "blocks", "splits": ["testA"], "systems": ["baem", "human"], "targets": 2}
    installation.open_study(name="pilot", **design)
    installation.serve()
    page = new_page()
    page.set_default_timeout(90_000)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(installation.server.stdout.readline().split()[-1])
    follow(page, "Continue as researcher")

    for name in ("Data", "wrong", "Rename or delete this dataset"):
        follow(page, name)
    expect(page.get_by_text("6 pictures, 12 targets, 24 references")).to_be_visible()
    follow(page, "Delete for good")
    expect(page.get_by_role("rowheader")).to_have_text(["blocks"])
    files = [path for path in installation.home.glob("files/pictures/*/*") if ".screen" not in path.name]
    assert len(files) == 4

    follow(page, "blocks")
    follow(page, "Rename or delete baem")
    expect(page.get_by_text("It is used by the opened study 'pilot'")).to_be_visible()
    page.get_by_label("New name").fill("human")
    follow(page, "Rename")
    expect(page.get_by_text("is reserved")).to_be_visible()
    page.get_by_label("New name").fill("beam")
    follow(page, "Rename")
    follow(page, "Studies")
    expect(page.get_by_text("beam, human on blocks")).to_be_visible()
    follow(page, "Log")
    expect(
        page.get_by_role("cell", name=re.compile("^(Renamed the system|Deleted the dataset)"))
    ).to_have_count(2)


def test_a_deletion_frees_the_bucket(tmp_path):
    with bucket() as (endpoint, stored):
        environment = {"REFSTUDY_FILES": "s3://lab/site", "AWS_ENDPOINT_URL_S3": endpoint}
        with prepared(tmp_path / "home", **environment) as site:
            site.run("import_dataset", "wrong", samples.write_unc(tmp_path, 3))
            assert len(list(stored.objects.all())) == 3
            site.run("delete", "dataset", "wrong", "--yes")
            assert list(stored.objects.all()) == []
