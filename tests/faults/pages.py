"""People at real Chromium pages. They press what is on the screen, and never reload or press "Try now"."""

import asyncio
import json
import random
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from playwright.async_api import Browser, Page, Response, WebSocket, async_playwright
from playwright.async_api import TimeoutError as NotThere

from tests.faults import sandbox
from tests.faults.plan import BLOCKS, SIZE, Plan
from tests.faults.records import Answer, Json, Moves, Records

PAGES = 4
SETTLED = "main:not(.settling)"
CODE = "#finished[open] .code"
WATCH_FOR_TROUBLE = """addEventListener("DOMContentLoaded", () => {
    const notice = document.getElementById("trouble");
    new MutationObserver(() => (window.sawTrouble ||= !notice.hidden)).observe(notice, { attributes: true });
})"""


async def browsing_crowd(records: Records, plan: Plan, keys: dict[str, str], home: str) -> None:
    ports = list(plan.sites.values())
    async with async_playwright() as playwright, asyncio.TaskGroup() as people:
        browser = await playwright.chromium.launch(
            executable_path=sandbox.chromium(), args=["--disable-gpu"], env={"HOME": home, "TMPDIR": home}
        )
        for port in (ports[0], ports[-1]):
            people.create_task(_do_the_study(browser, records, port, keys["pages"], plan.beats))
            people.create_task(_play_the_game(browser, records, port, keys["browsers"], plan))


@asynccontextmanager
async def _visit(browser: Browser, records: Records) -> AsyncIterator[Page]:
    page = await browser.new_page(viewport={"width": 900, "height": 640}, reduced_motion="reduce")
    page.set_default_timeout(0)
    facts: Json = {"loads": 0, "errors": [], "finished": False, "troubled": False}
    page.on("load", lambda _: facts.update(loads=facts["loads"] + 1))
    page.on("pageerror", lambda error: facts["errors"].append(str(error)))
    await page.add_init_script(WATCH_FOR_TROUBLE)
    records.pages.append(facts)
    yield page
    facts.update(finished=True, troubled=await page.evaluate("window.sawTrouble === true"))
    await page.close()


async def _begin(page: Page, address: str) -> None:
    await page.goto(address)
    for button in ("agree", "start"):
        await page.click(f"{SETTLED} [value={button}]")


async def _do_the_study(browser: Browser, records: Records, port: int, key: str, pictures: int) -> None:
    texts: list[str] = []

    def note(response: Response) -> None:
        if (
            response.url.endswith("/api/answer/")
            and response.ok
            and (body := response.request.post_data_json)
        ):
            acknowledged[body["step"]] = Answer("pages", body["step"], texts[-1], body["answer"])

    # A page repeats an answer whose reply was cut short.
    acknowledged: dict[str, Answer] = {}
    async with _visit(browser, records) as page:
        page.on("response", note)
        await _begin(page, f"http://127.0.0.1:{port}/s/{key}/")
        for position in range(1, pictures + 1):
            await page.get_by_text(f"Picture {position} of").wait_for()
            await page.wait_for_selector(f"{SETTLED} .locate:not([inert])")
            texts.append(await page.inner_text(".description"))
            await records.reach(position)
            x, y = await _somewhere(page, "red")
            await page.mouse.move(x, y)
            await page.mouse.down()
            await page.mouse.move(x + 60, y + 50)
            await page.mouse.up()
            await page.keyboard.press("Enter")
        await page.wait_for_selector("main .code")
    records.answers += acknowledged.values()


async def _somewhere(page: Page, colour: str) -> tuple[float, float]:
    frame = await page.locator("main .picture img").bounding_box()
    assert frame
    (x, y, width, height), scale = BLOCKS[colour], frame["width"] / SIZE[0]
    return (
        frame["x"] + scale * (x + width * random.uniform(0.2, 0.8)),
        frame["y"] + scale * (y + height * random.uniform(0.2, 0.8)),
    )


async def _play_the_game(browser: Browser, records: Records, port: int, key: str, plan: Plan) -> None:
    moves = Moves(records, port)
    state: Json = {}

    def hear(frame: str | bytes) -> None:
        if (message := json.loads(frame))["type"] == "state":
            moves.note_state(message)
            state.update(message)

    def watch(socket: WebSocket) -> None:
        socket.on("framesent", lambda frame: moves.note_sent(json.loads(frame)))
        socket.on("framereceived", hear)

    async with _visit(browser, records) as page:
        page.on("websocket", watch)
        await _begin(page, f"http://127.0.0.1:{port}/g/{key}/")
        turn = "input:not([readonly]), .aiming, .next[aria-disabled=false], .go"
        while True:
            await page.locator(f"{SETTLED} :is({turn}):visible, {CODE}").first.wait_for()
            if await page.is_visible(CODE):
                return
            # The last round waits for the last beat, so that the page lives through every fault.
            done, needed = state["you"]["credits"], state["you"]["needed"]
            beat = plan.beats if done >= needed - 1 else 3 * done + random.randint(1, 3)
            with suppress(NotThere):
                await _take_turn(page, state["round"], partial(records.reach, beat))


async def _take_turn(page: Page, round: Json, cue: Callable[[], Awaitable[None]]) -> None:
    """The screen may change at any moment, so nothing on it is waited for long."""
    if await page.is_visible("main input:not([readonly])") and round["target"]:
        colour = min(BLOCKS, key=lambda name: abs(BLOCKS[name][0] - round["target"]["box"][0]))
        await cue()
        await page.fill("main input", f"{colour} block {secrets.token_hex(6)}", timeout=2000)
        await page.keyboard.press("Enter")
    elif await page.is_visible("main .aiming") and round["text"]:
        await asyncio.gather(cue(), asyncio.sleep(0.4))
        await page.mouse.click(*await _somewhere(page, round["text"].split()[0]))
    else:
        await page.click("main :is(.next, .go):visible", timeout=2000)
        await asyncio.sleep(0.5)
