"""Training speakers, as in sections 3.4, 4 and 6.2 of Panagiaris, Hart and Gkatzia (2021), "Generating
unambiguous and diverse referring expressions"."""
