"""Devices, and checks that suit any page."""

from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

UNWANTED_FEATURES = [
    # Every window would load the address bar's pop-ups, which costs more than most tests do.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    # Chromium reads only the last such list, so these are what Playwright turns off in its own.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "ThirdPartyStoragePartitioning",
]
QUIET = [
    f"--disable-features={','.join(UNWANTED_FEATURES)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-gpu",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

TOUCH = {"has_touch": True, "is_mobile": True, "device_scale_factor": 2}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}} | TOUCH
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
SMALL_PHONE = {"viewport": {"width": 360, "height": 560}} | TOUCH
SMALL_SIDEWAYS = {"viewport": {"width": 667, "height": 300}} | TOUCH
PHONE_SIDEWAYS = {"viewport": {"width": 844, "height": 390}} | TOUCH

BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Blocked", "SecurityError"); } })"""

expect.set_options(timeout=15_000)


def assert_accessible(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    # Without `preload`, axe does not fetch the style sheets again, which is slow and would count as traffic.
    options = {"runOnly": WCAG_AA, "resultTypes": ["violations"], "preload": False}
    violations = page.evaluate("async options => (await axe.run(options)).violations", options)
    assert [
        (rule["id"], node["html"], node["failureSummary"]) for rule in violations for node in rule["nodes"]
    ] == []


def assert_in_view(locator):
    """Wholly on screen, on a page that does not scroll sideways."""
    expect(locator).to_be_in_viewport(ratio=0.99)
    assert locator.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
