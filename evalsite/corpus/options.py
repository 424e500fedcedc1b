"""The options and remedies that several of an import's messages name, with the upload forms' labels."""

from analysis.messages import Option, Remedy

CONFIRM = Option("confirm", "These outputs are for this dataset")
ENCODING = Option("encoding")
IDS = Option("ids", "Kind of id")
IMAGES = Option("images", "Pictures")
PART = Option("part", "Which dataset")
SCHEME = Option("scheme", "Split scheme")
SYSTEM_COLUMN = Option("system_column")
ADD_PICTURES = Remedy("Run import_dataset again with --images", "Add its pictures under Data")
OR_REPLACE = Remedy("or add --replace", "or tick “Replace different text”")
