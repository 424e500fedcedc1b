"""What a game shares with the tasks of studies. Its report and export are in `analysis.games`."""
