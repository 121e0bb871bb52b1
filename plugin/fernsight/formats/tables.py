"""CSV tables as people save them: any usual separator, decimal commas, title rows, empty rows."""

import csv
import re
import warnings
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from fernsight.errors import InputError

LINE = "#line"
MAX_HEADER_SEARCH_CHARACTERS = 100_000
MAX_COLUMNS = 1000
_CELLS_AT_ONCE = 1_000_000
_SEPARATORS = ",;\t|"
_BLANKS = ["", "nan", "na", "n/a", "#n/a", "null", "none", "-", "."]
_UNITS = {"", "-", "s", "sec", "ms", "us", "ns", "deg", "degrees", "\u00b0", "rad", "px", "pixels", "mm"}
_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{decimal}\d*)?"


def spreadsheet_text(text: str) -> str:
    """The text, marked so that a spreadsheet does not run it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [" ".join(cell.lower().split()).lstrip("# ") for cell in cells]


class Table:
    """The table under the first row that has a column for each of the `required` regular expressions.

    Names of columns are in lower case, without spaces around them. `wanted` words the columns for an error.
    `units` holds what a row of units under the header says of each column.
    """

    def __init__(self, path: Path, required: Sequence[str], wanted: str | None = None) -> None:
        self.path = path
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            start = file.read(MAX_HEADER_SEARCH_CHARACTERS)
        if "\0" in start:
            raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8")
        lines = start.split("\n")
        for number, (line, below) in enumerate(pairwise([*lines, ""]), 1):
            for separator in _SEPARATORS:
                names = _cells(line, separator)
                if all(any(re.fullmatch(pattern, name) for name in names) for pattern in required):
                    if len(names) > MAX_COLUMNS:
                        raise InputError(f"{path} has more than {MAX_COLUMNS} columns")
                    self.columns, self._separator, self._header_line = names, separator, number
                    self._take_units(_cells(below, separator))
                    return
        raise InputError(f"{path} has no header row with the columns {wanted or ', '.join(required)}")

    def read(self, numbers: Sequence[str] = (), texts: Sequence[str] = ()) -> dict[str, np.ndarray]:
        """Those columns by name, and each row's line number under `LINE`. Blank numbers are NaN."""
        names = [*numbers, *texts]
        for name in names:
            if self.columns.count(name) != 1:
                raise InputError(f"{self.path} needs one column {name!r}, and has {self.columns.count(name)}")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", pd.errors.ParserWarning)
                rows = self._rows(names, texts)
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise InputError(f"{self.path} has a row that does not fit its header: {error}".strip()) from error
        columns = self._numbers(rows[list(numbers)])
        columns |= {name: rows[name].fillna("").str.strip().to_numpy(object) for name in texts}
        return columns | {LINE: rows.index.to_numpy()}

    def _take_units(self, cells: list[str]) -> None:
        """Reads the row under the header as units, if that is all that it holds."""
        units = [cell.strip("[]()") for cell in cells]
        is_units = any(units) and set(units) <= _UNITS
        self.units = dict(zip(self.columns, units, strict=False)) if is_units else {}
        self._header_line += is_units

    def _rows(self, names: list[str], texts: Sequence[str]) -> pd.DataFrame:
        """The rows that hold anything in those columns, indexed by line number."""
        width = len(self.columns)
        places = [self.columns.index(name) for name in names]
        kept = [pd.DataFrame(columns=places)]
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            for _ in range(self._header_line):
                file.readline()
            for chunk in pd.read_csv(
                file,
                sep=self._separator,
                names=range(width + 1),  # one more, for a separator at the end of a row
                index_col=False,
                dtype={self.columns.index(name): str for name in texts},
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                chunksize=_CELLS_AT_ONCE // width,
            ):
                chunk.index += self._header_line + 1
                if chunk[width].notna().any():
                    line = chunk[width].first_valid_index()
                    raise InputError(f"{self.path}, line {line}: there are more cells than in the header")
                kept.append(chunk[places].dropna(how="all"))
        rows = pd.concat(kept[1:] or kept).set_axis(names, axis="columns")
        if pd.api.types.is_numeric_dtype(rows[names[0]]):
            return rows
        repeats_header = rows[names[0]].astype(str).str.strip().str.lower() == names[0]
        return rows[~repeats_header]

    def _numbers(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        spelled = {
            name: cells.astype(str).fillna("").str.replace(r"[\s'\u2019]", "", regex=True).str.lower()
            for name, cells in rows.items()
            if not pd.api.types.is_numeric_dtype(cells)
        }
        plain = rows.drop(columns=list(spelled))
        numbers = {name: cells.to_numpy(float) for name, cells in plain.items()}
        group, decimal = (".", ",") if self._has_decimal_commas(spelled, plain) else (",", ".")
        for name, cells in spelled.items():
            grouped = cells.str.fullmatch(_GROUPED.format(group=re.escape(group), decimal=re.escape(decimal)))
            cells = cells.mask(grouped, cells[grouped].str.replace(group, ""))
            cells = cells.str.replace(decimal, ".").str.replace("\u2212", "-").replace(_TRUTHS)
            values = pd.to_numeric(cells, errors="coerce")
            wrong = values.isna() & ~cells.isin(_BLANKS)
            if wrong.any():
                line = wrong.idxmax()
                raise InputError(f"{self.path}, line {line}: {name} is {rows[name][line]!r:.40}, not a number")
            numbers[name] = values.to_numpy(float)
        return numbers

    def _has_decimal_commas(self, spelled: dict[str, pd.Series], plain: pd.DataFrame) -> bool:
        """Whether commas are decimal, judged by all the numbers; 1,234 alone could be either."""
        if not spelled:
            return False
        cells = pd.concat(spelled.values())
        with_comma = cells[cells.str.contains(",", regex=False) & cells.str.contains(r"\d")]
        if with_comma.empty:
            return False
        if not with_comma.str.fullmatch(_GROUPED.format(group=",", decimal=r"\.")).all():
            return True
        has_points = cells.str.contains(r"\.\d").any() or (plain.astype(float) % 1 > 0).any(axis=None)
        if has_points or (with_comma.str.count(",") > 1).any():
            return False
        raise InputError(
            f"{self.path}, line {with_comma.index[0]}: the comma in {with_comma.iloc[0]!r} may be decimal or "
            "mark thousands; save the table with decimal points and no thousands separator"
        )
