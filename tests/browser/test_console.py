from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, assert_accessible, assert_in_view


def test_a_researcher_signs_in_reads_the_results_and_tries_another_rule(site, new_page):
    site.open_study(name="read me", dataset="blocks", splits=["testA"], systems=["human"], targets=3)
    site.run("simulate", "read me", "--workers", 3)
    for device in (DESKTOP, PHONE):
        page = new_page(device)
        page.goto(site.url)
        assert_in_view(page.get_by_role("button", name="Sign in"))
        assert_accessible(page)
        page.goto(site.run("signin").stdout.strip())
        assert_accessible(page)
        page.get_by_role("button", name="Continue as researcher").dblclick()
        page.wait_for_url(f"{site.url}/")
        assert_accessible(page)
        page.get_by_role("link", name="Results of read me").click()
        page.get_by_text("Sensitivity check").click()
        page.get_by_label("A box hits by").select_option("best-match")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_text("SENSITIVITY CHECK, not")).to_be_visible()
        assert_in_view(page.get_by_role("heading", name="read me", exact=True))
        assert_accessible(page)
