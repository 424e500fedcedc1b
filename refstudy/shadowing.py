"""Loading our package `analysis`, though a researcher's folder may well hold an analysis.py of their own."""

import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

from refstudy.errors import Error, warn

ROOT = Path(__file__).resolve().parents[1]
"""The folder that holds Refstudy's packages."""
OURS = ROOT / "analysis" / "__init__.py"


def load_analysis() -> None:
    """Make `import analysis` give our package, unless the name is in use already."""
    if loaded := sys.modules.get("analysis"):
        if not _is_same(getattr(loaded, "__file__", None), OURS):
            raise Error(f"Refstudy has a package named analysis, but so is {loaded!r}. Rename that one.")
        return
    found, ours = find_spec("analysis"), spec_from_file_location("analysis", OURS)
    other = found.origin if found and not _is_same(found.origin, OURS) else None
    if other and not _is_same(getattr(sys.modules["__main__"], "__file__", None), Path(other)):
        warn(f"`import analysis` now gives Refstudy's package of that name. To import {other}, rename it.")
    assert ours is not None
    assert ours.loader is not None
    sys.modules["analysis"] = module_from_spec(ours)
    ours.loader.exec_module(sys.modules["analysis"])


def _is_same(file: str | None, path: Path) -> bool:
    return file is not None and Path(file).resolve() == path.resolve()
