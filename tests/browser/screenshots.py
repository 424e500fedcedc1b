"""Follow docs/tutorial.md in an empty folder, and renew its pictures, two of which the README shows too.

Run `python -m tests.browser.screenshots` with `refstudy`, Chromium, pdflatex and pdftoppm on PATH. A
rehearsal's numbers vary, so copy the report that this prints into the tutorial.
"""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

from tests.browser.chromium import QUIET
from tests.browser.worker import drag, ready, welcome
from tests.system.manual import ROOT, examples_of

IMAGES = ROOT / "docs/images"
WINDOW = {"width": 1200, "height": 730}


def run(first, last):
    """Run the tutorial's commands, from the example that has `first` to the one that has `last`."""
    examples = [text for language, text in examples_of("tutorial") if language == "sh"]
    start, end = (next(n for n, text in enumerate(examples) if words in text) for words in (first, last))
    subprocess.run(["bash", "-ec", "".join(examples[start : end + 1])], stdin=subprocess.DEVNULL, check=True)


@contextmanager
def serving():
    """Give the site's address and a sign-in link."""
    with subprocess.Popen(["refstudy", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[3], server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def save(name, image):
    """Store it with 256 colours, which keeps the repository small."""
    image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2).save(
        IMAGES / f"{name}.png", optimize=True
    )


def shoot(name, page, first=None, last=None):
    """Save the window, or the page from the top of the element `first` to the bottom of `last`."""
    page.wait_for_load_state("networkidle")
    image = Image.open(BytesIO(page.screenshot(full_page=first is not None)))
    if first is not None:
        top, bottom = first.bounding_box(), last.bounding_box()
        image = image.crop((0, max(0, top["y"] - 10), image.width, bottom["y"] + bottom["height"] + 10))
    save(name, image)


def box_described(step):
    """Find the box of the target that `ours` describes in this step, if the text is from that system."""
    said = {row["ref_id"]: row["sent"] for row in json.loads(Path("ours.json").read_text())["predictions"]}
    picture = int(Path(step["image"]["url"]).stem)
    for thing in json.loads(Path("data/shapes/instances.json").read_text())["annotations"]:
        if thing["image_id"] == picture and said[thing["id"]] == step["text"]:
            return thing["bbox"]
    return None


def press(page, *keys):
    """Answer the screen, and give the step that follows."""
    with page.expect_response("**/preview/call/") as reply:
        for key in keys:
            page.keyboard.press(key)
    step = reply.value.json()["step"]
    ready(page, f".{step['kind']}")
    return step


def preview(page):
    """Go past the practice to a text of `ours`, and box its target."""
    page.get_by_role("link", name="Preview as a worker").click()
    welcome(page)
    ready(page, ".locate")
    keys = {"locate": ["n", "Enter"], "feedback": ["Enter"], "rate": [*"1111", "Enter"]}
    step = press(page, *keys["locate"])
    while step["kind"] != "locate" or step["progress"].get("practice") or not box_described(step):
        step = press(page, *keys[step["kind"]])
    frame = page.locator(".picture img").bounding_box()
    x, y, width, height = (number * frame["width"] / step["image"]["width"] for number in box_described(step))
    left, top = frame["x"] + x, frame["y"] + y
    drag(page, (left - 6, top - 6), (left + width + 6, top + height + 6))
    shoot("worker", page)
    press(page, "Enter")
    shoot("tutorial-ratings", page)


def follow_in(page, site):
    """Take the pictures of the site, between the commands that lead to them."""
    page.goto(f"{site}datasets/1/browse/")
    card = page.locator(".described").first
    page.add_style_tag(content=".pinned { display: none }")
    shoot("tutorial-browse", page, card, card)
    run("refstudy score", "study create")
    page.goto(f"{site}studies/rehearsal/draft/")
    shoot("tutorial-draft", page, page.locator("h1"), page.locator(".steps"))
    preview(page)
    run("study open", "refstudy report")
    page.goto(f"{site}studies/rehearsal/")
    page.get_by_role("link", name="Results", exact=True).click()
    shoot("results", page)


def compile_paper():
    run("refstudy export ", "pdflatex")
    save("tutorial-examples", ImageOps.contain(Image.open("figures/examples.png"), (1200, 1200)))
    subprocess.run(["pdftoppm", "-png", "-r", "170", "-singlefile", "paper.pdf", "first"], check=True)
    sheet = Image.open("first.png").convert("L")
    unnumbered = sheet.crop((0, 0, sheet.width, sheet.height * 0.8))
    save("tutorial-table", ImageOps.expand(unnumbered.crop(ImageOps.invert(unnumbered).getbbox()), 24, 255))


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.chdir(folder)
        os.environ["REFSTUDY_HOME"] = f"{folder}/refstudy-data"
        run("import_demo", "import_dataset")
        chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        with (
            serving() as (site, link),
            playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser,
        ):
            page = browser.new_page(viewport=WINDOW, bypass_csp=True)
            page.goto(link)
            page.get_by_role("button", name="Continue as").click()
            page.wait_for_load_state()
            follow_in(page, site)
        compile_paper()


if __name__ == "__main__":
    main()
