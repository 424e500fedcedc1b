"""What a researcher does to a game: create, open, pause and close."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from evalsite.corpus.bulk import insert
from evalsite.corpus.lookup import require
from evalsite.corpus.screen_copies import copies_of
from evalsite.crowd.design_file import checked, read_keys
from evalsite.crowd.names import require_name_free
from evalsite.crowd.opening import Opening
from evalsite.crowd.signals import announced
from evalsite.errors import InputError
from evalsite.game import complaints, rounds
from evalsite.game.design import GameDesign
from evalsite.game.draw import Plan, known_of, make_plan, warm_ups_of
from evalsite.game.models import Game, GameTarget, Phrase, Round
from evalsite.game.transaction import seated
from evalsite.server.site import site_url
from evalsite.storage.database import writing

FIRST_PICTURES = 200
TARGET_COLUMNS = (
    "game_id object_id picture_id source_id split file alone references expressions open reserved"
)
PHRASE_COLUMNS = "game_id target_id kind system text seconds pasted void verified withheld open"


def read_game_file(path: Path) -> GameDesign:
    return checked(GameDesign, read_keys(path))


def find_game(name: str) -> Game:
    require("game", name, Game.objects.values_list("name", flat=True))
    return Game.objects.get(name=name)


def require_opened(game: Game) -> None:
    if game.state == Game.State.DRAFT:
        raise InputError(f"The game {game.name!r} has not been opened yet.")


def join_link(game: Game) -> str:
    return site_url() + reverse("game-page", args=[game.key])


def create_game(design: GameDesign) -> Plan:
    """Store a draft, in place of any earlier draft of that name."""
    plan = make_plan(design)
    with writing():
        require_name_free(design.name, "game")
        game = Game.objects.select_for_update().filter(name=design.name).first()
        if game and game.state != Game.State.DRAFT:
            raise InputError(f"The game {design.name!r} has been opened, so it is frozen. Use another name.")
        game = game or Game(name=design.name, key=secrets.token_hex(16))
        game.dataset, game.design = plan.dataset, design.model_dump()
        game.save()
    return plan


def open_game(name: str, *, reopen: bool = False) -> Game:
    """Freeze a draft and let players in, or resume a paused game."""
    seen = find_game(name)
    if seen.state != Game.State.DRAFT:
        return _open(seen, None, {}, reopen=reopen)
    opening = plan_opening(seen, reopen=reopen)
    opening.prepare()
    return opening.finish()


def plan_opening(draft: Game, *, reopen: bool = False) -> Opening[Game]:
    """A game can have tens of thousands of pictures, so it waits only for the first. A job does the rest."""
    plan = make_plan(GameDesign.model_validate(draft.design))
    targets = [(t.picture, True, t.alone, 0) for t in plan.reserved]
    targets += [(t.picture, False, t.alone, len(t.references)) for t in plan.drawn]
    copies = copies_of(in_order_of_play(targets)[:FIRST_PICTURES])
    files = {picture: copy.name for picture, copy in copies.items()}
    return Opening(copies, partial(_open, draft, plan, files, reopen=reopen))


def in_order_of_play(targets: Sequence[tuple[int, bool, bool, int]]) -> list[int]:
    """Returns the pictures of these targets, roughly as `dealing` will come to them.

    Each target is its picture, `reserved`, `alone` and `expressions`, and they come in the order of the draw.
    """
    reserved = [each for each in targets if each[1]]
    for_speakers = sorted(targets, key=lambda each: each[2:])
    in_turn = chain.from_iterable(zip(for_speakers, targets, strict=True))
    return list(dict.fromkeys(each[0] for each in chain(reserved, in_turn)))


def _open(seen: Game, plan: Plan | None, files: dict[int, str], *, reopen: bool) -> Game:
    name = seen.name
    with seated(seen.pk) as table:
        game = table.game
        if game.state == Game.State.CLOSED and not reopen:
            raise InputError(f"The game {name!r} is closed. Add --reopen to let players in again.")
        if game.state == Game.State.DRAFT:
            if plan is None or game.design != seen.design:
                raise InputError(f"The game {name!r} was changed while it was being opened. Open it again.")
            _freeze(game, plan, files)
        game.state = Game.State.OPEN
        game.save()
        complaints.apply_late_reports(table)
        resting = game.players.filter(stopped=True, excluded=False, waits_until=None)
        resting.update(stopped=False, version=F("version") + 1)
    return announced(game)


def _freeze(game: Game, plan: Plan, files: dict[int, str]) -> None:
    collects = plan.design.expressions > 0
    for targets, is_open, reserved in ((plan.drawn, collects, False), (plan.reserved, False, True)):
        rows = [
            (
                game.pk,
                t.object,
                t.picture,
                t.source,
                t.split,
                files.get(t.picture, ""),
                t.alone,
                *[len(t.references)] * 2,
            )
            for t in targets
        ]
        insert(GameTarget, TARGET_COLUMNS.split(), ((*row, is_open, reserved) for row in rows))
    keys = dict(game.targets.values_list("object", "id"))
    said = [
        (t, Phrase.Kind.SYSTEM, system, text) for t in plan.drawn for system, text in t.recordings.items()
    ]
    references = [(t, kind, "", text) for t, kind, text in known_of(plan)]
    fillers = [(t, Phrase.Kind.FILLER, "", text) for t, text in warm_ups_of(plan)]
    insert(
        Phrase,
        PHRASE_COLUMNS.split(),
        (
            (game.pk, keys[t.object], kind.value, system, text, 0, False, False, False, False, True)
            for t, kind, system, text in said + references + fillers
        ),
    )
    frozen = [game.design, [(t.name, t.split, t.recordings) for t in plan.drawn]]
    frozen += [(t.name, text) for t, _, _, text in references]
    game.digest = hashlib.sha256(json.dumps(frozen, sort_keys=True).encode()).hexdigest()
    game.notes, game.opened_at = plan.notes, timezone.now()


def pause_game(name: str) -> Game:
    """Let nobody new in. Those at play can go on until they have their code."""
    with seated(find_game(name).pk) as table:
        require_opened(table.game)
        if table.game.state == Game.State.CLOSED:
            raise InputError(f"The game {name!r} is closed.")
        table.game.state = Game.State.PAUSED
        table.game.save()
    return announced(table.game)


def close_game(name: str) -> Game:
    """Fix the results. Players get their code when they next look."""
    with writing():
        with seated(find_game(name).pk) as table:
            require_opened(table.game)
            table.game.state = Game.State.CLOSED
            table.game.save()
            for key in table.game.rounds.filter(ended_at=None).values_list("id", flat=True):
                rounds.end(table, table.round(key), Round.Outcome.ABANDONED)
        table.game.players.update(partner=None, waits_until=None, stopped=True, version=F("version") + 1)
    return announced(table.game)
