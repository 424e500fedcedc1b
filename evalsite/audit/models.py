from django.db import models


class Action(models.Model):
    """Written in the transaction of what it records, and changed only by an erasure or a deletion.

    Its subject follows a rename. It holds no service's worker id.
    """

    at = models.DateTimeField(auto_now_add=True)
    actor = models.TextField()
    subject = models.CharField(max_length=100, blank=True, db_index=True, help_text="A study or a game.")
    text = models.TextField()
