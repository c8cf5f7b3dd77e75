"""A result as a CSV file, an Excel workbook or one HTML page. Users' names and labels stay text in each."""

import re
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
lazy from xlsxwriter import Workbook

from advisor.core import limits
from advisor.core.errors import AdvisorError
from advisor.core.files import replacing
from advisor.core.tables import FORMULA_START
lazy from advisor.api.result import Result

TABLES = (".csv", ".xlsx")
REPORTS = (*TABLES, ".html")
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_575, 16_384
REPORTED_ROWS = 500
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; background: white }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.6em }
pre { white-space: pre-wrap; font: inherit }
.scroll { overflow: auto; max-height: 32em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; border: 0 }
th, td { padding: .2em .8em; text-align: right; white-space: nowrap }
th, td { border: 0; border-bottom: 1px solid #e2e6ec }
thead th { position: sticky; top: 0; background: #f3f5f8 }
"""


def check_destination(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise AdvisorError(f"{path.name} must end in {' or '.join(suffixes)}.")


def save(result: Result, path: Path) -> None:
    check_destination(path, REPORTS)
    if path.suffix.lower() == ".html":
        with replacing(path) as draft:
            draft.write_text(report(result), encoding="utf-8", errors="replace")
    else:
        notes = pd.DataFrame({"notes": result.summary()})
        write_table(path, history=result.history, front=result.front, notes=notes)


def write_table(path: Path, **sheets: pd.DataFrame) -> None:
    """A CSV file takes the first sheet alone."""
    check_destination(path, TABLES)
    with replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            draft.write_text(
                csv_text(next(iter(sheets.values()))), encoding="utf-8", errors="replace", newline=""
            )
        else:
            _write_workbook(draft, sheets)


def csv_text(table: pd.DataFrame) -> str:
    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA_START, cell) else cell

    texts = {name: table[name].map(inert) for name in table.columns if table[name].dtype.kind == "O"}
    return pd.DataFrame(dict(table.items()) | texts).rename(columns=inert).to_csv(index=False)


class _Exact(float):
    """XlsxWriter formats to 16 digits, and a float needs 17 to read back unchanged."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def _write_workbook(path: Path, sheets: dict[str, pd.DataFrame]) -> None:
    for table in sheets.values():
        limits.check(len(table), EXCEL_ROWS, "The table for Excel (CSV has no limit)", "rows")
        limits.check(table.shape[1], EXCEL_COLUMNS, "The table for Excel (CSV has no limit)", "columns")
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for title, table in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, table.shape[1] - 1, 14)
            for j, name in enumerate(table.columns):
                sheet.write_string(0, j, name, bold)
            for i, row in enumerate(table.itertuples(index=False, name=None), 1):
                for j, cell in enumerate(row):
                    if isinstance(cell, bool):
                        sheet.write_boolean(i, j, cell)
                    elif isinstance(cell, int | float) and cell - cell == 0:
                        sheet.write_number(i, j, _Exact(cell))
                    elif cell == cell and cell != "":
                        sheet.write_string(i, j, str(cell))


def report(result: Result) -> str:
    def table(frame: pd.DataFrame) -> str:
        return f'<div class="scroll">{frame.to_html(float_format="{:.6g}".format, na_rep="")}</div>'

    first, *notes = result.summary()
    step = len(result.front) // REPORTED_ROWS + 1
    problem = result.problem
    goals = [
        f"{'Minimise' if s > 0 else 'Maximise'} {n}"
        for n, s in zip(problem.objectives, problem.signs, strict=True)
    ]
    goals += dict.fromkeys(f"Subject to {constraint.formula.text}" for constraint in problem.constraints)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>advisor report</title>',
        f"<style>{STYLE}</style><h1>Optimisation report</h1><p>{escape(first)}</p>{_items(notes)}",
        result.plot().to_html(
            full_html=False, include_plotlyjs=True, default_height="520px", config={"displaylogo": False}
        ),
        "<h2>Front</h2>" + f"<p>One design in {step} is listed.</p>" * (step > 1),
        table(result.front.iloc[::step]),
        f"<h2>Problem</h2>{_items(goals[:REPORTED_ROWS])}",
        f"<h2>Why this solver</h2><pre>{escape(result.advice.explain())}</pre>" if result.advice else "",
        "<h2>History</h2>",
        f"<p>The last {REPORTED_ROWS} rows; the CSV and Excel files hold all.</p>"
        * (len(result.history) > REPORTED_ROWS),
        table(result.history.tail(REPORTED_ROWS)),
    ]
    return "\n".join(parts)


def _items(lines: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(line)}</li>" for line in lines) + "</ul>"
