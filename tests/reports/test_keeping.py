import os
import time

from evalsite.caches import cache_folder
from evalsite.reports.keeping import KEPT_SECONDS, kept


def test_an_expired_result_leaves_the_disk_though_nobody_asks_for_it(settings, tmp_path):
    settings.HOME = tmp_path
    kept("reports", lambda: 1, lambda: "old")
    (old,) = cache_folder("reports").iterdir()
    os.utime(old, (0, time.time() - KEPT_SECONDS - 1))
    kept("reports", lambda: 2, lambda: "recent")
    kept("reports", lambda: 3, lambda: "new")
    assert not old.exists()
    assert kept("reports", lambda: 2, lambda: "made again") == "recent"
