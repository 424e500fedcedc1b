"""The real datasets and judgments, which are not in the repository."""

import os
import sys
from pathlib import Path

REFCOCO = "text/full-unc-layout/refcoco.zip"


def real_data(place: str = "") -> Path:
    folder = os.environ.get("REFSTUDY_TEST_DATA") or sys.exit(
        "Set REFSTUDY_TEST_DATA to the test data folder."
    )
    return Path(folder) / place
