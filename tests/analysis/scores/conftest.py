import json

import pytest

from analysis.scores import Meteor, meteor_problem


@pytest.fixture(scope="session")
def golden(data):
    return lambda name: json.loads((data / "golden" / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="package")
def meteor():
    """Java takes seconds to start, so every test shares one, on a German machine that knows no UTF-8."""
    if problem := meteor_problem():
        pytest.skip(problem)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LC_ALL", "de_DE.ISO-8859-1")
        patch.setenv("JAVA_TOOL_OPTIONS", "-Dfile.encoding=ISO-8859-1")
        patch.setenv("_JAVA_OPTIONS", "-Duser.language=de -Duser.country=DE")
        program = Meteor()
    with program:
        yield program
