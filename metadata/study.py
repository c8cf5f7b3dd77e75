"""A study of algorithms on instances, in the `metadata.csv` format of MATILDA."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from advisor.core import limits
from advisor.core.errors import AdvisorError
from advisor.core.files import read_text, replacing
from advisor.metadata.study_page import page
from advisor.selection.instance_space import Goal, InstanceSpace, analyse

FEATURE, ALGORITHM = "feature_", "algo_"
MISSING = ("", "na", "n/a", "nan", "null")


@dataclass(frozen=True, eq=False)
class Study:
    """Two tables of numbers with the same rows, indexed by the instances' names; NaN where one is missing.

    sources: each instance's suite, if known.
    """

    features: pd.DataFrame
    performance: pd.DataFrame
    sources: list[str] | None = None

    @classmethod
    def read(cls, path: str | Path) -> Study:
        """Columns `instances`, `source`, `feature_*` and `algo_*` count, in any case; others are ignored."""
        path = Path(path)
        table = _cells(path)
        plain = {name.lower(): name for name in table}
        if "instances" not in plain:
            raise AdvisorError(f"{path.name} has no column 'instances'.")
        table.index = pd.Index(table[plain["instances"]].tolist())
        sources = table[plain["source"]].tolist() if "source" in plain else None
        return cls(_numbers(table, FEATURE, path), _numbers(table, ALGORITHM, path), sources)

    def write(self, path: str | Path) -> None:
        table = pd.concat([self.features.add_prefix(FEATURE), self.performance.add_prefix(ALGORITHM)], axis=1)
        if self.sources is not None:
            table.insert(0, "Source", self.sources)
        with replacing(Path(path)) as draft:
            table.to_csv(draft, index_label="Instances", na_rep="NaN")

    def analyse(self, goal: Goal, count: int = 6) -> InstanceSpace:
        X, Y = (table.to_numpy(dtype=float) for table in (self.features, self.performance))
        return analyse(X, Y, list(self.features), list(self.performance), goal, count)

    def report(
        self, path: str | Path, goal: Goal, count: int = 6, tables: Mapping[str, pd.DataFrame] | None = None
    ) -> InstanceSpace:
        """Analyse, and write one page that needs no network. `tables` are appended under their titles."""
        space = self.analyse(goal, count)
        names = [str(name) for name in self.features.index[space.rows]]
        sources = np.array(self.sources or ["all"] * len(self.features))[space.rows]
        values = self.features[space.features].to_numpy(dtype=float)[space.rows]
        with replacing(Path(path)) as draft:
            draft.write_text(page(space, goal, names, sources, values, tables or {}), encoding="utf-8")
        return space


def _cells(path: Path) -> pd.DataFrame:
    text = read_text(path, limits.TABLE_FILE_BYTES)
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text, newline="")) if row]
    except csv.Error as error:
        raise AdvisorError(f"{path.name} is not a CSV file: {error}.") from None
    if len(rows) < 2:
        raise AdvisorError(f"{path.name} has no instances.")
    header = [name.lower() for name in rows[0]]
    for name in header:
        if name and header.count(name) > 1:
            raise AdvisorError(f"{path.name} has two columns named {name!r}.")
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise AdvisorError(f"Row {number} of {path.name} has {len(row)} cells, not {len(header)}.")
    return pd.DataFrame(rows[1:], columns=rows[0])


def _numbers(table: pd.DataFrame, prefix: str, path: Path) -> pd.DataFrame:
    columns = {}
    for name in table:
        if name.lower().startswith(prefix):
            try:
                columns[name[len(prefix) :]] = [
                    np.nan if c.lower() in MISSING else float(c) for c in table[name]
                ]
            except ValueError as error:
                cell = str(error).partition(": ")[2]
                raise AdvisorError(
                    f"The column {name!r} of {path.name} holds {cell}, not a number."
                ) from None
    if not columns:
        raise AdvisorError(f"{path.name} has no column whose name starts with {prefix!r}.")
    return pd.DataFrame(columns, index=table.index)
