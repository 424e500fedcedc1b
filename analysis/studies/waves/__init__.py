"""The results of a study that was extended: each wave's verdicts, and estimates pooled over the waves."""
