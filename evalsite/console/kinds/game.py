"""A game's own parts of the console: its preview, dataset, reported expressions and players' measures."""

import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from pydantic import ValidationError

from analysis.messages import on_page
from evalsite.console.drafts import labels
from evalsite.console.kinds import CHECKS, MINUTES, Column, DesignType, Pages, Row
from evalsite.console.pages import Form, paged
from evalsite.corpus.models import Dataset, Object
from evalsite.crowd.design import Preset
from evalsite.crowd.errors import invalid
from evalsite.crowd.preview import Sitting
from evalsite.game import complaints, moves, preview, quality, to_dataset
from evalsite.game.counted_expressions import omission_of
from evalsite.game.design import GameDesign
from evalsite.game.models import Game
from evalsite.game.progress import players_of

USUAL_TARGETS = 200
PRESET = Preset(
    "The ReferIt game",
    "One player describes and the other clicks. It collects expressions, tests systems, or both.",
)
HELPS = {"splits": "Tick none to play all.", "systems": "Recorded speakers to test, if any."}
COLUMNS = (
    Column("played", "Rounds", "In which they did their part."),
    Column("points", "Points", "As the player saw them."),
    CHECKS,
    MINUTES,
    Column("found", "Found", "Expressions whose target they clicked.", ".0%"),
    Column("click_seconds", "Seconds to click", "The median.", ".1f"),
    Column("same_spot", "Same spot", "Clicks at one place, whatever the picture.", ".0%"),
    Column("understood", "Under\N{SOFT HYPHEN}stood", "Hearings in which their target was found.", ".0%"),
    Column("say_seconds", "Seconds to write", "The median.", ".1f"),
    Column("same_text", "Same text", "The share of their commonest expression.", ".0%"),
    Column("pasted", "Pasted", "Expressions that were pasted in, as their browser says."),
)


class DatasetForm(Form):
    dataset = forms.CharField(label="Name of the new dataset", max_length=100)


def _first_designs(_given: dict[str, Any], dataset: Dataset) -> list[dict[str, Any]]:
    things = Object.objects.filter(picture__dataset=dataset).exclude(picture__file="").count()
    sizes = [USUAL_TARGETS, None] if things > USUAL_TARGETS else [None]
    return [{"targets": size, "rounds": 10} for size in sizes]


def _play(draft: Game, sitting: Sitting, call: str, body: dict[str, Any]) -> dict[str, Any]:
    rules, now = GameDesign(**draft.design), time.time()
    if call != "move":
        return {}
    try:
        move = moves.messages.validate_python(body)
    except ValidationError:
        raise invalid("This is not a move.") from None
    return {"told": preview.play(rules, sitting, move, now) or preview.state_of(rules, sitting, now)}


def _overview(request: HttpRequest, game: Game, _progress: Any) -> dict[str, Any]:
    return {"omission": omission_of(game), "page": paged(request, complaints.reported_in(game), 20)}


def _store_dataset(request: HttpRequest, game: Game, given: dict[str, Any]) -> HttpResponse:
    dataset = to_dataset.store_harvest(game, given["dataset"]).dataset
    messages.success(request, f"The verified expressions of {game.name} are stored as {dataset.name}.")
    for note in filter(None, [omission_of(game), *to_dataset.harvest_warnings(dataset)]):
        messages.warning(request, on_page(note))
    return redirect("dataset", dataset.pk)


def _players(game: Game, _numbers: Collection[int] | None) -> list[Row]:
    # Somebody may join between the two readings.
    pairs = zip(players_of(game), quality.quality_of(game), strict=False)
    return [
        who
        | measures
        | {"worker": who["player"], "state": "finished" if who["code"] else "unfinished"}
        | dict.fromkeys(("played", "points") if measures["erased"] else ())
        for who, measures in pairs
    ]


def _scenes(game: Game, ids: list[str]) -> Iterator[Sequence[Any]]:
    for each in game.targets.filter(object__source_id__in=ids).select_related("object", "picture"):
        yield each.object.source_id, each.picture_id, each.picture.width, each.picture.height, each.object.box


GAME = Pages[Game](
    design_types=lambda: {
        "game": DesignType("game", PRESET, GameDesign, labels.GAME, _first_designs, False, HELPS)
    },
    objects=lambda keys: Object.objects.select_related("picture").defer("mask").in_bulk(keys),
    names_in=lambda keys: Object.objects.filter(picture__in=keys).values_list("source_id", flat=True),
    begin_preview=preview.begin,
    answer_preview=_play,
    form=DatasetForm,
    submit=_store_dataset,
    overview=_overview,
    columns=COLUMNS,
    rows=_players,
    measures_singly=False,
    rules=lambda _: [],
    work="Texts and answers",
    target_noun="Object",
    scenes=_scenes,
    faulty_field="dataset",
)
