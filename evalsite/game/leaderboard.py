"""The leaderboard."""

from bisect import bisect_right
from typing import Any, NamedTuple

from django.utils import timezone

from evalsite.game.models import Player
from evalsite.game.transaction import FRESH

LEADERS = 10


class Board(NamedTuple):
    leaders: list[dict[str, Any]]
    scores: list[int]
    online: int

    def message_for(self, points: int) -> dict[str, Any]:
        rank = len(self.scores) - bisect_right(self.scores, points) + 1 if points else None
        return {"type": "board", "leaders": self.leaders, "online": self.online, "rank": rank}


def board_of(game: int) -> Board:
    players = Player.objects.filter(game=game, excluded=False, erased=False)
    rows = list(players.filter(points__gt=0).order_by("-points", "id").values_list("nickname", "points"))
    return Board(
        [{"nickname": nickname, "points": points} for nickname, points in rows[:LEADERS]],
        [points for _, points in reversed(rows)],
        players.filter(seen_at__gt=timezone.now() - FRESH).exclude(connection="").count(),
    )
