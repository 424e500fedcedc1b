"""The product's settings, in a throwaway home and blind to the developer's own environment."""

import atexit
import os
import shutil
import tempfile
from unittest import mock

from tests.services import ON_SERVICES, services, until_exit

for variable in list(os.environ):
    if variable.startswith("REFSTUDY_") and not variable.startswith("REFSTUDY_TEST_"):
        del os.environ[variable]
os.environ["REFSTUDY_HOME"] = tempfile.mkdtemp(prefix="refstudy-tests-")
atexit.register(shutil.rmtree, os.environ["REFSTUDY_HOME"], ignore_errors=True)
# Tests run side by side, so threads inside each would only get in each other's way.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["AWS_ACCESS_KEY_ID"] = os.environ["AWS_SECRET_ACCESS_KEY"] = "testing"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
for variable in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "PROLIFIC_TOKEN"):
    os.environ.pop(variable, None)
for variable in ("DATABASE_URL", "PYTHONDONTWRITEBYTECODE", "REDIS_URL"):
    os.environ.pop(variable, None)

# Only for this import, so that the processes which tests start do not share them.
with mock.patch.dict(os.environ, until_exit.enter_context(services()) if ON_SERVICES else {}):
    from evalsite.settings import *  # noqa: F403
    from evalsite.settings import DATABASES, HOME

# Otherwise every test client begins by reading all the static files' headers.
WHITENOISE_AUTOREFRESH = True

if not ON_SERVICES:
    # A file, since a job's heartbeat writes from a second connection.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
