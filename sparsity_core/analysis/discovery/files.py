"""Reading a table of measurements from a CSV or TSV file, also as a spreadsheet saves it."""

import csv
import io
import re
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from sparsity_core.model.arguments import shown

if TYPE_CHECKING:
    import pandas as pd

MOST_BYTES = 2 * 10**9
_FIRST_LINES = 60
"""They show the separator, the header and the decimal mark."""
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
"""pandas would add "None", which is a treatment's or a symptom's label."""
_SAMPLE_NAMES = re.compile(r"(?i)(sample|subject|patient)?[ _.]?(id|name)?")
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
"""A number whose mark may be a decimal one or may set off thousands."""
_OTHER_MARKS = "[-+]?\\d+(\\.\\d+|([. \xa0]\\d{3})+(,\\d+)?)"


def _layout(name: str, lines: list[str]) -> tuple[str, int, list[str], str]:
    """The separator, the number of lines before the data, the header, and the decimal mark."""
    # Decimal commas can be as many as the separators, and a tab is seldom anything else.
    separator = max(weights := {",": 1, ";": 2, "\t": 10}, key=lambda mark: weights[mark] * "".join(lines).count(mark))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [(line, [cell.strip() for cell in row]) for line, row in enumerate(reader, 1) if "".join(row).strip()]
    ends = [max(place for place, cell in enumerate(row, 1) if cell) for _, row in rows]
    if len(rows) < 2:
        raise ValueError(f"{name} holds no table: it needs a header of names, and a line for each sample")
    width = sorted(ends)[len(ends) // 2]
    # A title fills a cell or two. R leaves out the header's first cell.
    start = next(index for index, end in enumerate(ends) if end >= width - (width > 3))
    header = [""] * (width - ends[start]) + rows[start][1][: ends[start]]
    # Whole numbers can be names, and so can wavelengths or masses, which come in order.
    decimals = [float(cell.replace(",", ".")) for cell in header if _DECIMAL.fullmatch(cell)]
    if 2 * len(decimals) > width and sorted(decimals) not in (decimals, decimals[::-1]):
        raise ValueError(f"{name} has no header: its first line holds numbers, where the columns' names must be")
    cells = [cell for _, row in rows[start + 1 :] for cell in row]
    marked = [cell for cell in cells if _DECIMAL.fullmatch(cell)]
    clear = next((cell for cell in marked if not _GROUPED.fullmatch(cell)), "")
    if marked and not clear and ("," in marked[0] or separator == ";"):
        raise ValueError(f"{name} has numbers such as {marked[0]}, which may be thousands: save them with no such mark")
    return separator, rows[start][0], header, "," if "," in clear else "."


def _read(name: str, text: TextIO) -> "pd.DataFrame":
    import pandas as pd

    separator, skipped, header, decimal = _layout(name, list(islice(text, _FIRST_LINES)))
    text.seek(0)
    named = [place for place, cell in enumerate(header) if _SAMPLE_NAMES.fullmatch(cell) and (cell or not place)][:1]
    form = {"sep": separator, "decimal": decimal, "skiprows": skipped, "header": None, "skipinitialspace": True}
    kinds = {"dtype": dict.fromkeys(named, str), "na_values": _MISSING, "keep_default_na": False, "low_memory": False}
    table = pd.read_csv(text, **form, **kinds).dropna(how="all")
    if table.iloc[:, len(header) :].notna().any(axis=None) or table.shape[1] < len(header):
        raise ValueError(f"{name} has {len(header):,} names in its header, but {table.shape[1]:,} columns below it")
    table = table.iloc[:, : len(header)].set_axis(pd.RangeIndex(1, len(table) + 1))
    words = table[0][pd.to_numeric(table[0], errors="coerce").isna()].astype(str)
    if not named and words.str.contains("[A-Za-z]").sum() > len(table) / 2 and words.nunique() > len(table) / 4:
        named = [0]
    if named:
        table.index = pd.Index(table.pop(named[0]).str.strip().fillna("(no name)"), name=header[named[0]])
    # A column that stayed text would later be read with decimal points.
    for place in table.select_dtypes(exclude=["number", "bool"]) if decimal == "," else ():
        cells = table[place].astype("string")
        if len(mixed := cells[cells.str.fullmatch(_OTHER_MARKS, na=False)]):
            raise ValueError(
                f"{name} has decimal commas, but {shown(mixed.iloc[0])} in column {shown(header[place])}: "
                "save the numbers with one decimal mark, and none for thousands"
            )
        table[place] = cells.str.replace(r"^([-+]?\d*),(\d)", r"\1.\2", regex=True)
    return table.set_axis([header[place] for place in table], axis=1)


def read_table(source: str | Path | bytes, name: str = "the file") -> "pd.DataFrame":
    """From a path or from a file's bytes. The samples' names become the index, which otherwise counts from 1."""
    import pandas as pd

    if not isinstance(source, bytes):
        name = str(source)
    if (len(source) if isinstance(source, bytes) else Path(source).stat().st_size) > MOST_BYTES:
        raise ValueError(f"{name} is larger than the limit of {MOST_BYTES / 1e9:g} GB")
    with io.TextIOWrapper(io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb"), "utf-8-sig") as text:
        try:
            return _read(name, text)
        except UnicodeDecodeError:
            raise ValueError(f"{name} is not UTF-8 text: save it as “CSV UTF-8”") from None
        except (csv.Error, pd.errors.ParserError) as error:
            raise ValueError(f"{name} cannot be read as a table: {error}") from None
