"""What a researcher does to a game: create, open, pause and close."""

import hashlib
import json
import secrets
from pathlib import Path

from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from evalsite.corpus.bulk import insert
from evalsite.corpus.lookup import require
from evalsite.database import writing
from evalsite.errors import InputError
from evalsite.game import complaints, rounds
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, GameTarget, Phrase, Round
from evalsite.game.planning import Plan, known_of, make_plan, warm_ups_of
from evalsite.game.table import seated
from evalsite.server import site_url
from evalsite.studies.names import require_name_free
from evalsite.studies.signals import announced
from evalsite.studies.studyfile import checked, read_keys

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
    # The slow part runs outside the transaction, so that nobody at work waits for it.
    plan = make_plan(GameDesign.model_validate(seen.design)) if seen.state == Game.State.DRAFT else None
    with seated(seen.pk) as table:
        game = table.game
        if game.state == Game.State.CLOSED and not reopen:
            raise InputError(f"The game {name!r} is closed. Add --reopen to let players in again.")
        if game.state == Game.State.DRAFT:
            if plan is None or game.design != seen.design:
                raise InputError(f"The game {name!r} was changed while it was being opened. Open it again.")
            _freeze(game, plan)
        game.state = Game.State.OPEN
        game.save()
        complaints.apply_late_reports(table)
        game.players.filter(stopped=True, excluded=False).update(stopped=False, version=F("version") + 1)
    return announced(game)


def _freeze(game: Game, plan: Plan) -> None:
    collects = plan.design.expressions > 0
    for targets, is_open, reserved in ((plan.drawn, collects, False), (plan.reserved, False, True)):
        rows = [
            (game.pk, t.object, t.picture, t.source, t.split, "", t.alone, *[len(t.references)] * 2)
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
