"""Speakers that describe a target: features, neural models, decoders and training. No Django."""
