"""An opened study or game: progress, workers and pay."""
