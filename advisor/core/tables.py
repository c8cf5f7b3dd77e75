"""Tables as people save them: CSV in any dialect, Excel, or a DataFrame."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
lazy from python_calamine import CalamineError, CalamineWorkbook

from advisor.core import limits
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.files import read_bytes, read_text
from advisor.core.numbers import certain_marks, readings
from advisor.core.points import Array
from advisor.core.variables import Choice, Integer, Real, Variable

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
HEADER_ROWS = 100  # the header is looked for in this many
FORMULA_START = r"'*[=+\-@\t\r]"  # CSV text that starts so is written behind an apostrophe
_ESCAPE = re.compile(rf"^'(?={FORMULA_START})")
_UNIT = re.compile(r"\s*(\(.*\)|\[.*\])$")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_NO_VALUE = re.compile(r"\D*|#.*")

Rows = list[list[Any]]


def cell_text(cell: Any, escaped: bool = False) -> str:
    if isinstance(cell, str):
        return _ESCAPE.sub("", cell) if escaped else cell
    return "" if pd.isna(cell) is True else str(cell).removesuffix(".0")


def folded(text: str) -> str:
    return re.sub(r"[\s_]+", " ", normalize("NFKC", text)).strip().removesuffix(".").casefold()


@dataclass
class Table:
    """`cells` has one column for each entry of `header`; its index is the row as the user counts it."""

    name: str
    header: list[str]
    cells: pd.DataFrame
    escaped: bool = False  # see FORMULA_START

    @classmethod
    def read(cls, source: Any, wanted: Sequence[str] = ()) -> Table:
        """The first table with the `wanted` columns; without any, the first with numbers under a header."""
        if isinstance(source, pd.DataFrame):
            levels = [name for name in source.index.names if name in wanted and name not in source.columns]
            frame = source.reset_index(levels).set_axis(range(len(source))) if levels else source
            table = cls("The data", [str(name) for name in frame.columns], frame)
            table.require(wanted)
            return table
        if not isinstance(source, str | Path):
            raise AdvisorError(f"Expected a DataFrame or a CSV or Excel file, not a {type(source).__name__}.")
        path = Path(source).expanduser()
        escaped = path.suffix.lower() not in WORKBOOKS
        tops = [(_rows(sheet, HEADER_ROWS, path), sheet) for sheet in _sheets(path)]
        heads = [(rows, i, sheet) for rows, sheet in tops for i, row in enumerate(rows) if any(row)]
        if not heads:
            raise AdvisorError(f"{path.name} is empty.")

        def fitness(head: tuple[Rows, int, Any]) -> tuple[int, int]:
            rows, i, _ = head
            if wanted:
                return len(matched([cell_text(cell, escaped) for cell in rows[i]], wanted)), len(rows[i])
            return _names_over_numbers(rows[i], rows[i + 1 :]), 0

        rows, i, rest = best = max(heads, key=fitness)
        if not wanted and not fitness(best)[0]:
            raise AdvisorError(f"{path.name} has no header row with numbers under it.")
        rows += _rows(rest, None, path)
        header = [cell_text(cell, escaped) for cell in rows[i]]
        lines = [
            n for n in range(i + 1, len(rows)) if any(str(c).strip() for c in rows[n]) and rows[n] != rows[i]
        ]
        for n in lines:
            if any(str(cell).strip() for cell in rows[n][len(header) :]):
                raise AdvisorError(f"Row {n + 1} of {path.name} has more cells than the header has names.")
        padded = [(rows[n] + [""] * (len(header) - len(rows[n])))[: len(header)] for n in lines]
        cells = pd.DataFrame(padded, index=[n + 1 for n in lines], columns=range(len(header)), dtype=object)
        table = cls(path.name, header, cells, escaped)
        table.require(wanted)
        return table

    def require(self, names: Sequence[str]) -> None:
        found = matched(self.header, names)
        for name in names:
            if name not in found:
                others = [title for j, title in enumerate(self.header) if [j] not in found.values()]
                raise AdvisorError(f"{self.name} has no column {name!r}{did_you_mean(name, others)}.")

    def columns(self, names: Sequence[str]) -> dict[str, int]:
        """The position of each of these names that the table has."""
        found = matched(self.header, names)
        for name, places in found.items():
            if len(places) > 1:
                raise AdvisorError(f"{self.name} has {len(places)} columns for {name!r}; keep one.")
        return {name: places[0] for name, places in found.items()}

    def texts(self, j: int) -> list[str]:
        return [cell_text(cell, self.escaped) for cell in self.cells.iloc[:, j].tolist()]

    def numbers(self, j: int) -> Array:
        """NaN where a cell holds no digit, such as "", "n/a" or "failed"."""
        column = self.cells.iloc[:, j]
        if pd.api.types.is_numeric_dtype(column):
            return column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        cells = column.tolist()
        try:  # plain numbers, unless each could also be a whole number with a point between thousands
            if not all(_THOUSANDS.fullmatch(c) for c in cells if isinstance(c, str) and "." in c):
                return np.array([np.nan if cell == "" else float(cell) for cell in cells])
        except TypeError, ValueError:
            pass
        read = [readings(cell) for cell in cells]
        marks = certain_marks(read) or self._marks
        values = np.full(len(cells), np.nan)
        for i, (cell, options) in enumerate(zip(cells, read, strict=True)):
            if len(set(options.values())) == 1:
                values[i] = next(iter(options.values()))
            elif options and (len(marks) == 1 or not marks and "." in cell):
                values[i] = options[next(iter(marks), ".")]
            elif options:
                raise self.error(i, j, "may be {:g} or {:g}".format(*options.values()))
            elif not _NO_VALUE.fullmatch(cell_text(cell).strip()):
                raise self.error(i, j, "is not a number")
        return values

    def variable(self, j: int) -> Variable:
        """The variable that a column's values suggest."""
        if j not in self.numeric_columns([k for k in range(len(self.header)) if k != j]):
            labels = {folded(text): text.strip() for text in reversed(self.texts(j)) if text.strip()}
            return Choice(sorted(labels.values()))
        values = (numbers := self.numbers(j))[np.isfinite(numbers)]
        low, high = float(values.min()), float(values.max())
        return Integer(int(low), int(high)) if (values == np.rint(values)).all() else Real(low, high)

    def numeric_columns(self, skipped: Sequence[int] = ()) -> dict[int, Array]:
        """The named columns that hold numbers, and not mostly text."""
        found = {}
        for j, title in enumerate(self.header):
            cells = self.cells.iloc[:HEADER_ROWS, j].dropna().tolist()
            filled = [cell for cell in cells if cell != "" and not isinstance(cell, bool)]
            if title.strip() and j not in skipped and 2 * sum(map(bool, map(readings, filled))) > len(filled):
                found[j] = self.numbers(j)
        return found

    @cached_property
    def _marks(self) -> set[str]:
        return certain_marks(map(readings, self.cells.head(1000).to_numpy().ravel().tolist()))

    def error(self, i: int, j: int, cause: str) -> AdvisorError:
        place = f"row {self.cells.index[i]}, column {self.header[j]!r}"
        return AdvisorError(f"{self.name}, {place}: {self.cells.iat[i, j]!r} {cause}.")


def matched(header: Sequence[str], names: Sequence[str]) -> dict[str, list[int]]:
    """Columns by name: as written, else in any letter case and spacing, else without a unit in brackets."""
    found: dict[str, list[int]] = {}
    for spelling in (str.strip, folded, lambda text: folded(_UNIT.sub("", text.strip()))):
        taken = {j for places in found.values() for j in places}
        titles: dict[str, list[int]] = {}
        for j, title in enumerate(header):
            if j not in taken:
                titles.setdefault(spelling(title), []).append(j)
        for name in names:
            key = name.strip() if spelling is str.strip else folded(name)
            if name not in found and key in titles:
                found[name] = titles.pop(key)
    return found


def _names_over_numbers(row: list[Any], below: Rows) -> int:
    if sum(map(bool, map(readings, row))) * 2 > sum(cell != "" for cell in row):
        return 0
    named = [j for j, cell in enumerate(row) if str(cell).strip()]
    return sum(any(readings(other[j]) for other in below if j < len(other)) for j in named)


def _sheets(path: Path) -> list[Iterator[list[Any]]]:
    """A text file counts as one sheet for each separator; the header then decides among them."""
    if path.suffix.lower() in WORKBOOKS:
        return [iter(rows) for rows in _workbook(path)]
    lines = io.StringIO(
        read_text(path, limits.TABLE_FILE_BYTES).removeprefix("\ufeff"), newline=""
    ).readlines()
    return [csv.reader(lines, delimiter=separator, skipinitialspace=True) for separator in "\t;,"]


def _rows(sheet: Iterator[list[Any]], count: int | None, path: Path) -> Rows:
    try:
        return list(islice(sheet, count))
    except csv.Error as error:
        raise AdvisorError(f"{path.name} is not a table: {error}.") from None


def _workbook(path: Path) -> list[Rows]:
    data = io.BytesIO(read_bytes(path, limits.TABLE_FILE_BYTES))
    try:
        if zipfile.is_zipfile(data):
            size = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
            limits.check(size, limits.TABLE_FILE_BYTES, path.name, "bytes unpacked")
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        return [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise AdvisorError(f"{path.name} cannot be read as a workbook: {error}.") from None
