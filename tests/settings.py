"""The product's settings, in a throwaway home and blind to the developer's own environment."""

import atexit
import os
import shutil
import tempfile

os.environ["REFSTUDY_HOME"] = tempfile.mkdtemp(prefix="refstudy-tests-")
atexit.register(shutil.rmtree, os.environ["REFSTUDY_HOME"], ignore_errors=True)
for variable in ("DATABASE_URL", "REDIS_URL", "REFSTUDY_URL"):
    os.environ.pop(variable, None)

from evalsite.settings import *  # noqa: E402, F403
