"""`python -m refstudy` is the `refstudy` command."""

import runpy
from pathlib import Path

if __name__ == "__main__":
    runpy.run_path(str(Path(__file__).parents[1] / "evalsite" / "__main__.py"), run_name="__main__")
