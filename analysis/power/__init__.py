"""How large a study must be. `assumptions` and `effort` load no numerical library; `plan` has the answers."""
