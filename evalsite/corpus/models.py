"""What a dataset holds. A `source_id` is the id in the user's files: text, and unique only there."""

from django.db import models

HUMAN = "human"
"""The system made of a dataset's references. It has no rows of its own."""


class Dataset(models.Model):
    name = models.CharField(max_length=100, unique=True)
    scheme = models.CharField(max_length=100, blank=True, help_text="Whose splits: unc, umd, google.")
    fingerprint = models.CharField(max_length=64, help_text="Tells a repeated import from other data.")
    columns = models.JSONField(default=list, db_default=[], help_text="The names of its further columns.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Picture(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="pictures", db_index=False)
    source_id = models.TextField()
    file_name = models.TextField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    file = models.TextField(blank=True, help_text="Our copy's name in storage; empty if there is none.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "source_id"], name="picture_once")]


class Object(models.Model):
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="scene")
    source_id = models.TextField()
    category = models.TextField()
    x = models.FloatField()
    y = models.FloatField()
    width = models.FloatField()
    height = models.FloatField()
    crowd = models.BooleanField(default=False, help_text="One annotation over many things.")
    mask = models.JSONField(null=True, blank=True, help_text="COCO polygons or run lengths, as annotated.")

    @property
    def box(self) -> list[float]:
        return [self.x, self.y, self.width, self.height]


class Target(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="targets", db_index=False)
    object = models.ForeignKey(Object, models.CASCADE, related_name="targets")
    source_id = models.TextField(help_text="The ref_id.")
    split = models.TextField()
    columns = models.JSONField(default=dict, db_default={}, help_text="Its text in each that is not empty.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "source_id"], name="target_once")]
        indexes = [models.Index(fields=["dataset", "split"], name="targets_by_split")]


class Reference(models.Model):
    """A person's expression for a target. Ids rise in the order of the source file."""

    target = models.ForeignKey(Target, models.CASCADE, related_name="references")
    source_id = models.TextField()
    text = models.TextField(help_text="As the dataset cleaned it; this is what is shown and scored.")
    raw = models.TextField(help_text="As it was typed.")


class System(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="systems", db_index=False)
    name = models.CharField(max_length=100)
    origin = models.JSONField(default=dict, help_text="How its text was made, as far as known: `decoder`.")
    carried_scores = models.JSONField(
        default=dict, db_default={}, help_text="In a replication: the original's automatic scores, by ref_id."
    )
    pictured = models.JSONField(
        default=dict, db_default={}, help_text="By split: the targets with a picture that its speaker had."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="system_once")]

    def __str__(self) -> str:
        return self.name


class Expression(models.Model):
    system = models.ForeignKey(System, models.CASCADE, related_name="expressions", db_index=False)
    target = models.ForeignKey(Target, models.CASCADE, related_name="expressions")
    position = models.PositiveIntegerField(help_text="Its place in the target's set, from 0.")
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["system", "target", "position"], name="expression_once")
        ]


class Scorer(models.Model):
    """What gave expressions a score: one version of a listener, or an import for one system."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="scorers", db_index=False)
    key = models.CharField(max_length=64, help_text="Of a listener: the digest of its identity.")
    name = models.TextField()
    kind = models.CharField(max_length=10, help_text="listener, or of an import boxes or numbers.")
    source = models.TextField(blank=True, help_text="Of a listener: what it is, whatever its version.")
    about = models.JSONField(default=dict, help_text="Of a listener: what reports say of it.")
    system = models.ForeignKey(
        System, models.CASCADE, "scorers", null=True, blank=True, help_text="Of an import, unless of `human`."
    )
    revision = models.PositiveIntegerField(default=0, help_text="Rises when its results change.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="scorer_once")]


class ExpressionScore(models.Model):
    scorer = models.ForeignKey(Scorer, models.CASCADE, related_name="results", db_index=False)
    target = models.ForeignKey(Target, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=32, help_text="Of the text, which is not kept here.")
    value = models.FloatField(help_text="1 for a hit and 0 for a miss, or the imported number.")
    probability = models.FloatField(null=True, blank=True, help_text="The target's, by a listener.")
    unreadable = models.BooleanField(default=False, help_text="The listener's reply named no object.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scorer", "target", "digest"], name="text_scored_once")
        ]


class ErasedText(models.Model):
    """The trace of a reference or an expression that was deleted because a game's player withdrew it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="erased_texts")
    target = models.ForeignKey(Target, models.CASCADE, related_name="+")
    system = models.CharField(max_length=100, help_text="Its name, or `human` for a reference.")
    row = models.PositiveBigIntegerField(help_text="The primary key that it had.")
    erased_at = models.DateTimeField(auto_now_add=True)


class Leftovers(models.Model):
    """Files whose rows were deleted. They are noted in that transaction, so a crash cannot strand them."""

    pictures = models.JSONField(default=list, help_text="Names in storage, which something else may use too.")
    paths = models.JSONField(default=list, help_text="Files and folders, within the home.")
