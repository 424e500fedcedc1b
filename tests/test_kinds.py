"""Studies, games and imports stand behind one interface, and the source does not ask which it holds."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from analysis.messages import on_page
from evalsite.console.kinds import PAGES
from evalsite.corpus.models import Dataset
from evalsite.crowd.exclusions import exclude_member
from evalsite.crowd.lifecycle import open_subject
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import KINDS, find, kind_of, models_of
from evalsite.errors import InputError
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.reports.kinds import REPORTERS
from evalsite.studies.models import Study

ROOT = Path(__file__).parent.parent
CLASSES = {"Study", "Game", "Import", "Worker", "Player", "GameDesign", "Task"}
CLASSES |= {"Record", "GameRecord", "Imported", "Collected", "Played"}


def words_in(node):
    return set(re.findall(r"\w+", ast.unparse(node)))


def is_switch(node):
    """Recognise a test of a kind's class, or of its noun."""
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("isinstance", "issubclass"):
        return bool(words_in(node.args[1]) & CLASSES)
    if isinstance(node, ast.MatchClass):
        return bool(words_in(node.cls) & CLASSES)
    if isinstance(node, ast.Compare):
        sides = [ast.unparse(side) for side in (node.left, *node.comparators)]
        has_noun = any(side.endswith(("noun", "kind")) for side in sides)
        return bool(CLASSES & {*sides} or (has_noun and {"'study'", "'game'", "'import'"} & {*sides}))
    return False


def switches_in(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if is_switch(node)]


def test_switches_are_recognised():
    lines = [
        "isinstance(a, Study | Game)",
        "isinstance(a, dict)",
        "type(a) is Player",
        "a.noun == 'game'",
        "a.name == 'game'",
        "match a:\n case models.Import(): pass",
    ]
    assert sorted(switches_in("\n".join(lines))) == [1, 3, 4, 7]


def test_at_most_six_switches_remain():
    paths = [path for package in ("analysis", "evalsite") for path in (ROOT / package).rglob("*.py")]
    found = [f"{path}:{line}" for path in paths for line in switches_in(path.read_text())]
    assert len(paths) > 100
    assert len(found) <= 6, found


def test_the_game_has_no_import_circles():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = {}
    for path in (ROOT / "evalsite" / "game").glob("*.py"):
        imports = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        names = [f"{node.module}.{each.name}" for node in imports for each in node.names]
        graph[path.stem] = {name.split(".")[2] for name in names if name.startswith("evalsite.game.")}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("messaging") < order.index("game_loop") < order.index("consumer")


def test_every_kind_is_in_the_registries_that_it_needs():
    assert [model.noun for model in models_of(Reported)] == list(REPORTERS) == ["study", "game", "import"]
    assert list(KINDS) == list(PAGES) == ["study", "game"]
    assert [kind_of(model()).model for model in (Study, Game)] == [Study, Game]


@pytest.fixture
def closed(db):
    dataset = Dataset.objects.create(name="things")
    for model in (Study, Game):
        model.objects.create(name=f"a-{model.noun}", dataset=dataset, design={}, key="k", state="closed")
    Import.objects.create(name="an-import", facts={}, judgments=[])


def refusal_of(function, *arguments):
    with pytest.raises(InputError) as caught:
        function(*arguments)
    return caught.value


def test_one_lookup_finds_each_kind(closed):
    found = [find(name, Reported) for name in ("a-study", "a-game", "an-import")]
    assert list(map(type, found)) == [Study, Game, Import]
    assert str(refusal_of(find, "a-game", Study)) == "There is no study 'a-game'. Choose from: a-study."
    assert "which `report` and `export` read" in str(refusal_of(find, "an-import"))
    assert str(refusal_of(find, "x", Reported)).startswith("There is no study, game or import 'x'.")
    assert str(refusal_of(find, "x")).startswith("There is no study or game 'x'.")
    Game.objects.all().delete()
    assert str(refusal_of(find, "x")).startswith("There is no study 'x'.")


@pytest.mark.parametrize(("name", "listing"), [("a-study", "`study workers`"), ("a-game", "`game players`")])
def test_a_refusal_names_a_command_only_in_the_terminal(closed, name, listing):
    error = refusal_of(open_subject, name)
    assert "Add --reopen to" in str(error)
    assert "is closed. Reopen it to" in on_page(error)
    error = refusal_of(exclude_member, name, "w0001", "careless")
    assert str(error).endswith(f"{listing} lists them.")
    assert on_page(error).endswith("The Workers tab lists them.")
