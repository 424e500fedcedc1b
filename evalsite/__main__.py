import sys
from pathlib import Path

if __name__ == "__main__":
    # `-m` searches the current folder first, where a researcher's own analysis.py would hide our package.
    if not sys.flags.safe_path:
        del sys.path[0]
    sys.path.append(str(Path(__file__).parents[1]))

    from evalsite.cli.main import main

    main()
