"""Programs that stand in for workers, to rehearse a study and to load a server."""
