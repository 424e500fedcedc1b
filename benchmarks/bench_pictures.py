"""The bytes that a photo takes to a browser, and the server's memory while 30 players load one each.

The peer is 0.2.0's way: plain Pillow at full size and quality 92, in the request. The photos are drawn, with
detail at every scale and a sensor's noise. With REFSTUDY_TEST_DATA, COCO's pictures are measured too.
"""

import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor, wait
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
from PIL import Image

from benchmarks.processes import manage, serving
from evalsite.corpus.images.screen_size import least_side, screen_sized

PLAYERS = 30
TWELVE, FORTY_EIGHT = (4000, 3000), (8000, 6000)
GAME = 'name = "photos"\ndataset = "photos"\n'
DEAL = """
from django.utils import timezone
for number, target in enumerate(GameTarget.objects.all()):
    now = timezone.now()
    Round.objects.create(game=target.game, target=target, key=f"r{number}", dealt_at=now, ended_at=now)
"""


def photo(size: tuple[int, int], noise: int) -> bytes:
    """`noise` is the most by which the sensor is off, of 255."""
    chance, (width, height) = np.random.default_rng(1), size
    scene = Image.new("RGB", (1, 1), "grey")
    for across, weight in ((8, 0.9), (40, 0.3), (200, 0.2), (1000, 0.12)):
        layer = Image.fromarray(chance.integers(256, size=(across * 3 // 4, across, 3), dtype=np.uint8))
        scene = Image.blend(scene.resize(layer.size), layer, weight)
    grain = chance.integers(-noise, noise + 1, size=(height, width, 1), dtype=np.int16)
    pixels = (np.asarray(scene.resize(size)) + grain).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(content := BytesIO(), "JPEG", quality=90)
    return content.getvalue()


def compare_bytes(label: str, originals: list[bytes], target: float = 400) -> None:
    before, after, began = [], [], time.process_time()
    for each in originals:
        after.append(screen_sized(each, least_side(max(Image.open(BytesIO(each)).size), target)))
    seconds = (time.process_time() - began) / len(originals)
    for each in originals:
        Image.open(BytesIO(each)).convert("RGB").save(full := BytesIO(), "JPEG", quality=92, subsampling=0)
        before.append(full.getvalue())
    original, peer, ours = (statistics.mean(map(len, each)) / 1000 for each in (originals, before, after))
    width, height = Image.open(BytesIO(after[0])).size
    print(
        f"{label}: original {original:,.0f} kB, peer {peer:,.0f} kB, Refstudy {ours:,.0f} kB "
        f"({width}x{height}, made in {seconds:.2f} s). Ratio {ours / peer:.2f}"
    )


def open_game(folder: Path) -> None:
    content, rows = photo(FORTY_EIGHT, 6), ["picture,x,y,width,height,expression"]
    for number in range(PLAYERS):
        # Bytes after its end make each a picture of its own.
        (folder / f"{number}.jpg").write_bytes(content + bytes(number))
        rows.append(f"{number}.jpg,1000,1000,800,800,that one")
    (folder / "photos.csv").write_text("\n".join(rows))
    (folder / "game.toml").write_text(GAME)
    manage("import_dataset", "photos", str(folder / "photos.csv"))
    manage("game", "create", str(folder / "game.toml"))
    manage("game", "open", "photos")
    manage("shell", "-c", DEAL)


def download(label: str, application: str) -> float:
    """Returns the web process's peak memory in MB."""
    with serving([application]) as url, httpx.Client(base_url=url, timeout=600, trust_env=False) as web:
        web.get("/api/game/picture/none")
        [server] = psutil.Process().children()
        idle = peak = together = server.memory_info().rss / 1e6
        began = time.perf_counter()
        with ThreadPoolExecutor(PLAYERS) as players:
            replies = [players.submit(web.get, f"/api/game/picture/r{n}") for n in range(PLAYERS)]
            while True:
                own, *others = (each.memory_info().rss / 1e6 for each in [server, *server.children()])
                peak, together = max(peak, own), max(together, own + sum(others))
                if not wait(replies, timeout=0.005).not_done:
                    break
        seconds = time.perf_counter() - began
    sent = sum(len(reply.result().raise_for_status().content) for reply in replies) / 1e6
    print(
        f"{label}: web process {idle:,.0f} MB idle, {peak:,.0f} MB at most ({together:,.0f} MB with its "
        f"children); {sent:,.1f} MB in {seconds:.1f} s"
    )
    return peak


def main() -> None:
    compare_bytes("12 MP", [photo(TWELVE, 6)])
    compare_bytes("12 MP, noisy", [photo(TWELVE, 60)])
    compare_bytes("48 MP", [large := photo(FORTY_EIGHT, 6)])
    compare_bytes("48 MP with a target of 40 pixels", [large], target=40)
    if data := os.environ.get("REFSTUDY_TEST_DATA"):
        paths = sorted(Path(data, "refcoco-real").rglob("*.jpg"))
        compare_bytes(f"Mean of {len(paths)} of COCO's", [path.read_bytes() for path in paths])

    with TemporaryDirectory() as home:
        for variable in ("DATABASE_URL", "REDIS_URL", "REFSTUDY_FILES"):
            os.environ.pop(variable, None)
        os.environ.update(REFSTUDY_HOME=home, DJANGO_SETTINGS_MODULE="evalsite.settings")
        open_game(Path(home))
        ours = download("Refstudy", "evalsite.asgi:application")
        manage("shell", "-c", "GameTarget.objects.update(file='')")
        for copy in Path(home).rglob("*.screen.jpg"):
            copy.unlink()
        download("Refstudy, before the job has made any copy", "evalsite.asgi:application")
        peer = download("Peer", "benchmarks.full_size_site:application")
    print(f"Ratio of memory: {ours / peer:.2f}")


if __name__ == "__main__":
    main()
