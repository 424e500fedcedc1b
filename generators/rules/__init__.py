"""Speakers that choose properties by rule and word them. No torch."""
