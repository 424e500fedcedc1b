"""Judgments that were collected elsewhere: MTurk batch results and long-form tables."""
