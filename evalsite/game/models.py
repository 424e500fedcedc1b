"""A game's frozen targets, its players, what was said, and every round played."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_noop

from evalsite.corpus.models import Dataset, Object, Picture, Target
from evalsite.crowd.models import Member, Subject


class Game(Subject):
    noun, described_as, member_noun = "game", "game", "player"
    join_route, report_route = "game-page", "game-report"
    when_paused = gettext_noop("This game is paused. Please try again later.")
    when_ended = gettext_noop("This game has ended. Thank you for your interest.")

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="games")
    design = models.JSONField(help_text="Every key, defaults too, so that an upgrade changes no rule.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of the design, targets and recordings.")

    @property
    def members(self) -> "models.QuerySet[Player]":
        return self.players.all()


class GameTarget(models.Model):
    """An object to be described. Ids rise in the order of the draw."""

    game = models.ForeignKey(Game, models.PROTECT, related_name="targets", db_index=False)
    object = models.ForeignKey(Object, models.PROTECT, related_name="+")
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="+")
    source = models.ForeignKey(Target, models.PROTECT, null=True, blank=True, related_name="+")
    split = models.TextField()
    file = models.TextField(blank=True, help_text="The copy that players get, once it has been made.")
    alone = models.BooleanField(help_text="Whether its picture has no other object of its type.")
    references = models.PositiveIntegerField(help_text="How many the dataset has for it.")
    reserved = models.BooleanField(default=False, help_text="Outside the draw: for practice or a check.")
    # These two are derived from the rounds, by `tally`, so that dealing is one look at an index.
    expressions = models.PositiveIntegerField(help_text="References, and players' attempts so far.")
    open = models.BooleanField(help_text="Whether it may be given to a speaker.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["game", "object"], name="object_in_game_once")]
        indexes = [
            models.Index(
                fields=["game", "alone", "expressions", "id"], condition=Q(open=True), name="open_targets"
            )
        ]


class Role(models.TextChoices):
    SPEAKER = "speaker"
    LISTENER = "listener"


class Player(Member):
    game = models.ForeignKey(Game, models.PROTECT, related_name="players", db_index=False)
    key = models.CharField(max_length=64, unique=True, help_text="What the player's token signs.")
    nickname = models.CharField(max_length=40)
    code = models.CharField(max_length=20, unique=True)
    finished_at = models.DateTimeField(null=True, blank=True, help_text="When they were given the code.")
    points = models.PositiveIntegerField(default=0)
    credits = models.PositiveIntegerField(default=0, help_text="Rounds that count towards finishing.")
    tries = models.PositiveIntegerField(default=0, help_text="Rounds in which they did their part.")
    streak = models.PositiveIntegerField(default=0)
    erased = models.BooleanField(default=False, help_text="They withdrew, and had their work deleted.")

    # Where they are. One column each, so nobody can have two partners or be in two rounds.
    partner = models.OneToOneField("self", models.PROTECT, null=True, blank=True, related_name="+")
    round = models.ForeignKey("Round", models.PROTECT, null=True, blank=True, related_name="+")
    shown = models.BooleanField(default=False, help_text="Whether the round's picture is on their screen.")
    role = models.CharField(max_length=10, choices=Role, default=Role.LISTENER, help_text="The next one.")
    waits_until = models.DateTimeField(null=True, blank=True, help_text="Set while they are ready.")
    waited_at = models.DateTimeField(null=True, blank=True, help_text="When a wait last came to nothing.")
    stopped = models.BooleanField(default=False, help_text="Whether there was nothing left to deal them.")
    notice = models.CharField(max_length=20, blank=True)
    version = models.PositiveIntegerField(default=0, help_text="Rises whenever their screen should change.")

    connection = models.TextField(blank=True, help_text="The channel of their newest socket.")
    seen_at = models.DateTimeField(help_text="When they were last known to be connected.")
    active_at = models.DateTimeField(help_text="When they last typed or pointed.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["game", "number"], name="player_numbered_once"),
            models.UniqueConstraint(fields=["game", "nickname"], name="nickname_given_once"),
        ]
        indexes = [
            models.Index(
                fields=["waits_until"], condition=Q(waits_until__isnull=False), name="ready_players"
            ),
            models.Index(fields=["game", "seen_at"], name="players_by_presence"),
        ]

    @property
    def subject(self) -> Game:
        return self.game

    def latest_code(self) -> str:
        return self.code

    def set_code(self, code: str) -> None:
        Player.objects.filter(pk=self.pk).update(code=code)

    def stopped_early(self) -> bool:
        return self.tries < int(self.game.design["rounds"])


class Exclusion(models.Model):
    player = models.ForeignKey(Player, models.PROTECT, related_name="exclusions")
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)


class Phrase(models.Model):
    """An expression that listeners hear. The text is never changed, unless its author has it erased."""

    class Kind(models.TextChoices):
        PLAYER = "player"
        SYSTEM = "system"
        FILLER = "filler"  # a dataset's reference, for a lone listener when nothing else waits
        PRACTICE = "practice"
        CHECK = "check"

    STUDIED = (Kind.PLAYER, Kind.SYSTEM)
    """The other kinds are the dataset's references, and are in no result."""

    game = models.ForeignKey(Game, models.PROTECT, related_name="phrases", db_index=False)
    target = models.ForeignKey(GameTarget, models.PROTECT, related_name="phrases")
    kind = models.CharField(max_length=10, choices=Kind)
    system = models.CharField(max_length=100, blank=True)
    author = models.ForeignKey(Player, models.PROTECT, null=True, blank=True, related_name="phrases")
    text = models.TextField(blank=True)
    seconds = models.FloatField(default=0, help_text="How long its author took.")
    pasted = models.BooleanField(default=False, help_text="As its author's browser says.")
    void = models.BooleanField(
        default=False, help_text="Its author's exclusion or erasure cost it its place."
    )
    verified = models.BooleanField(default=False, help_text="A player's, and a listener found the target.")
    withheld = models.BooleanField(default=False, help_text="Reported, and not restored since.")
    erased = models.BooleanField(
        default=False, db_default=False, help_text="Another game's player wrote it, and had it erased."
    )
    open = models.BooleanField(help_text="Whether it may be played to a lone listener.")

    class Meta:
        indexes = [
            models.Index(fields=["game", "kind", "system", "id"], condition=Q(open=True), name="open_phrases")
        ]


class Round(models.Model):
    """Two players, a lone speaker, or a lone listener with a recording."""

    class Outcome(models.TextChoices):
        SUCCESS = "success"
        MISS = "miss"  # a click elsewhere, or none: "I can't find it"
        TIMEOUT = "timeout"
        QUEUED = "queued"  # the expression was kept for a later listener
        REPORTED = "reported"  # the listener reported the expression in place of clicking
        ABANDONED = "abandoned"  # the player whose turn it was had gone, or the game was closed

    game = models.ForeignKey(Game, models.PROTECT, related_name="rounds")
    target = models.ForeignKey(GameTarget, models.PROTECT, related_name="rounds")
    key = models.CharField(max_length=64, unique=True, help_text="All that a browser learns of its identity.")
    speaker = models.ForeignKey(Player, models.PROTECT, null=True, blank=True, related_name="spoken")
    listener = models.ForeignKey(Player, models.PROTECT, null=True, blank=True, related_name="heard")
    phrase = models.ForeignKey(Phrase, models.PROTECT, null=True, blank=True, related_name="rounds")
    left = models.CharField(max_length=10, choices=Role, blank=True, help_text="Who left it first, if any.")
    dealt_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True, blank=True, help_text="When all had the picture.")
    spoken_at = models.DateTimeField(null=True, blank=True, help_text="When there was text to listen to.")
    ended_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True, help_text="When to look at it next, while it runs.")
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    click = models.JSONField(null=True, blank=True, help_text="[x, y] in the picture's pixels.")
    points = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0, help_text="Attempts that had a banned word.")
    void = models.BooleanField(default=False, help_text="Its outcome was an excluded player's doing.")

    class Meta:
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="running_rounds")]


class Meeting(models.Model):
    """A player has been dealt a target, in either role."""

    player = models.ForeignKey(Player, models.PROTECT, related_name="meetings", db_index=False)
    target = models.ForeignKey(GameTarget, models.PROTECT, related_name="+", db_index=False)
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["player", "target"], name="player_meets_target_once")]
        # Deleting a dataset or a game looks here once for each of its pictures or targets.
        indexes = [models.Index(fields=[each], name=f"meetings_by_{each}") for each in ("picture", "target")]


class Complaint(models.Model):
    """A listener has reported an expression."""

    phrase = models.ForeignKey(Phrase, models.PROTECT, related_name="complaints")
    player = models.ForeignKey(Player, models.PROTECT, related_name="complaints", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)
    dismissed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["player", "phrase"], name="reported_once")]
