"""The language of workers' and players' pages. docs/researcher/languages.md says what researchers get."""

ENGLISH = "en"
SHIPPED = ("de", "es", "fr", "zh", "ar")
"""The languages that have a file in `catalogues/`."""
