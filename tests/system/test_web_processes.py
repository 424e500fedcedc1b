import os

import httpx
import psutil

from tests.redis_server import redis_server


def test_a_killed_web_process_is_replaced_and_one_that_cannot_start_ends_the_site(installation, tmp_path):
    breaking = f"import os\nassert not os.path.exists({str(tmp_path / 'broken')!r})\n"
    (tmp_path / "breakable.py").write_text(f"{breaking}from evalsite.settings import *\n")
    path = os.pathsep.join([str(tmp_path), installation.env.get("PYTHONPATH", "")])
    installation.env |= {"DJANGO_SETTINGS_MODULE": "breakable", "PYTHONPATH": path}
    with redis_server(tmp_path) as installation.env["REDIS_URL"]:
        installation.serve("--processes", 2, "--site-only")
        parent = psutil.Process(installation.server.pid)

        def kill_web_processes():
            assert httpx.get(f"{installation.url}/favicon.ico", trust_env=False, timeout=60).status_code < 500
            web = [child for child in parent.children() if "--multiprocessing-fork" in child.cmdline()]
            for child in web:
                child.kill()
            psutil.wait_procs(web, 30)

        kill_web_processes()
        assert httpx.get(f"{installation.url}/favicon.ico", trust_env=False, timeout=60).status_code < 500
        (tmp_path / "broken").touch()
        kill_web_processes()
        assert installation.server.wait(90) == 1
