"""Naming a file that is in a format that we do not read as a table, with the way to convert it."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from evalsite.errors import InputError

SAVE = "Save it as XLSX or CSV"
UNPACK = "Unpack it, and give the table that is inside"
FROM_R = 'In R, load it and run write.csv(x, "table.csv", row.names = FALSE)'
FROM_PYTHON = 'In Python, load it and run pandas.DataFrame(x).to_csv("table.csv", index=False)'


class Unread(NamedTuple):
    title: str
    remedy: str
    start: bytes = b""
    """A pattern for its first bytes."""
    suffixes: tuple[str, ...] = ()
    """For the versions that have no such mark."""


def _by_pandas(reader: str) -> str:
    return f'In Python, run pandas.{reader}(FILE).to_csv("table.csv", index=False)'


# The first that fits is named, so R's files come before the gzip that they are packed with.
FORMATS = (
    Unread("an old .xls file, or has a password", SAVE, rb"\xd0\xcf\x11\xe0"),
    Unread("an SPSS file", "In SPSS, export it as CSV", rb"\$FL[23]", (".sav", ".zsav", ".por")),
    Unread("an R data file", FROM_R, rb"RD[AX][23]\n|X\n\0\0", (".rds", ".rda", ".rdata")),
    Unread("a Stata file", "In Stata, run export delimited table.csv", rb"<stata_dta>", (".dta",)),
    Unread("a SAS file", _by_pandas("read_sas"), suffixes=(".sas7bdat", ".xpt")),
    Unread("a MATLAB file", "In MATLAB, save it as CSV with writetable", rb"MATLAB \d\.\d MAT"),
    Unread("a Python pickle", FROM_PYTHON, rb"\x80[\x02-\x05]|\([dl]p\d\n", (".p", ".pkl", ".pickle")),
    Unread("a NumPy file", FROM_PYTHON, rb"\x93NUMPY"),
    Unread("a parquet file", _by_pandas("read_parquet"), rb"PAR1[\0-\x1f]"),
    Unread("an Arrow or Feather file", _by_pandas("read_feather"), rb"ARROW1\0"),
    Unread("an HDF5 file", _by_pandas("read_hdf"), rb"\x89HDF"),
    Unread("an SQLite database", "Export the table as CSV", rb"SQLite format 3\0"),
    Unread("a YAML file", "Convert it to a JSON list of records", suffixes=(".yaml", ".yml")),
    Unread("a web page or XML", "Export the table itself as CSV", rb"(?i)\s*<(\?xml|!doctype|html|table)"),
    Unread("a PDF or RTF document", "Export the table itself as CSV", rb"%PDF-|\{\\rtf"),
    Unread("a picture", "Give the table in its place", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF"),
    Unread("a compressed file", UNPACK, rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd"),
    Unread("a tar archive", UNPACK, rb"(?s).{257}ustar[\0 ]{1,2}[\x000]"),
)
ZIPPED = {
    "content.xml": Unread("an OpenDocument file (.ods)", SAVE),
    "Document.iwa": Unread("an Apple Numbers file", "In Numbers, export it to Excel or CSV"),
    "workbook.bin": Unread("a binary Excel file (.xlsb)", SAVE),
    "document.xml": Unread("a Word document", "Paste its table into a spreadsheet, and save that as XLSX"),
    "data.pkl": Unread("a PyTorch file", FROM_PYTHON),
}
"""By a file that is inside."""


def refuse_unread(path: Path, content: bytes) -> None:
    """Refuse a file whose first bytes, or else its name, show a format that is not read as a table."""
    for each in FORMATS:
        if (each.start and re.match(each.start, content[:512])) or path.suffix.lower() in each.suffixes:
            raise _refusal(path, each)


def refuse_other_zip(path: Path, members: Collection[str]) -> None:
    """Refuse a zip unless it is an XLSX file."""
    names = {member.rpartition("/")[2] for member in members}
    known = next((each for name, each in ZIPPED.items() if name in names), None)
    if "[Content_Types].xml" not in members or (known and "workbook.xml" not in names):
        raise _refusal(path, known or Unread("a zip", UNPACK))


def _refusal(path: Path, found: Unread) -> InputError:
    return InputError(f"{path}: this is {found.title}, and cannot be read as a table. {found.remedy}.")
