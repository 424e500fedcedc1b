import httpx
import pytest

from tests.installation import Installation


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DATABASE_URL", "localhost/refstudy"),
        ("REFSTUDY_URL", "study.example.org"),
        ("REFSTUDY_URL", "https://example.org/refstudy"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, variable, value):
    with Installation(tmp_path, **{variable: value}) as site:
        assert variable in site.run("signin", ok=False).stderr


def test_an_empty_home_is_named_in_case_it_is_the_wrong_one(installation):
    assert str(installation.home) in installation.run("study", "status", "pilot", ok=False).stderr


def test_a_form_can_be_sent_to_the_running_site_and_its_port_is_not_taken_twice(installation):
    installation.serve()
    with httpx.Client(base_url=installation.url, trust_env=False, timeout=60) as browser:
        assert (
            browser.get(installation.run("signin").stdout.strip(), follow_redirects=True).status_code == 200
        )
        browser.post("/accounts/logout/", data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert browser.get("/").status_code == 302
    assert "another --port" in installation.run("serve", "--port", installation.port, ok=False).stderr
