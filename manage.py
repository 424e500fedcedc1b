#!/usr/bin/env python
"""The `refstudy` command, for use in a checkout."""

from evalsite.cli.main import main

if __name__ == "__main__":
    main()
