"""Scenes of shaded shapes: `layout` places them, `painting` draws them, `wording` describes them."""
