"""A problem typed into a table and a few lines, with each mistake shown where it was made."""

import tomllib
from typing import Any

import pandas as pd
import streamlit as st
import tomli_w

from advisor.core.errors import AdvisorError
from advisor.core.problem import Problem
from advisor.core.problem_file import parse_problem
from advisor.core.variables import Choice, Integer, Variable
from advisor.dashboard.widgets import explained

KINDS = ("real", "log", "integer", "choice")
COLUMNS = {"name": "str", "kind": "str", "low": float, "high": float, "values": "str"}


def edit(toml: str, key: str) -> str | None:
    """The problem, starting from `toml`, as TOML again; None while it has a mistake."""
    start = Problem(**parse_problem(toml, "The problem")[0])
    left, right = st.columns(2, gap="large")
    with left:
        document = variables(start.variables, key)
    with right:
        lines = "\n".join(f"{name} = {formula.text}" for name, formula in start.formulas.items())
        text = st.text_area(
            "Formulas: name = formula, one on each line", lines, height=150, key=f"{key} formulas"
        )
        with explained() as mistakes:
            document = document and _checked(document | {"formulas": _formulas(text)}, needs_function=True)
    if mistakes or not document:
        return None
    with right:
        names = [*document["formulas"], *document["variables"]]
        goals = dict(zip(start.objectives, start.signs, strict=True))
        for column, goal, label, sign in zip(
            st.columns(2), ("minimize", "maximize"), ("Minimise", "Maximise"), (1, -1), strict=True
        ):
            chosen = [name for name in names if goals.get(name) == sign]
            document[goal] = column.multiselect(label, names, chosen, key=f"{key} {goal}")
        with explained() as mistakes:
            _problem(document)
    with left:
        stated = dict.fromkeys(constraint.formula.text for constraint in start.constraints)
        complete = (
            None
            if mistakes
            else constraints(document | {"tolerance": start.tolerance}, list(stated), key, True)
        )
    return tomli_w.dumps(complete) if complete else None


def variables(start: dict[str, Variable], key: str) -> dict[str, Any] | None:
    """The [variables] part of a problem file."""
    st.markdown("Variables")
    table = st.data_editor(
        pd.DataFrame(
            [_row(name, variable) for name, variable in start.items()], columns=list(COLUMNS)
        ).astype(COLUMNS),
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        key=f"{key} variables",
        column_config={
            "kind": st.column_config.SelectboxColumn(options=KINDS, default="real", required=True),
            "values": st.column_config.TextColumn(help="Of a choice, with semicolons between them"),
        },
    )
    with explained():
        rows = [
            row for row in table.to_dict("records") if any(pd.notna(row[c]) for c in ("name", "low", "high"))
        ]
        names = [str(row["name"]).strip() if pd.notna(row["name"]) else "" for row in rows]
        if not rows or "" in names or len(set(names)) < len(names):
            raise AdvisorError("Give at least one variable, and each a name of its own.")
        return _checked({"variables": dict(zip(names, map(_definition, rows), strict=True))})
    return None


def constraints(
    document: dict[str, Any], start: list[str], key: str, needs_function: bool
) -> dict[str, Any] | None:
    text = st.text_area(
        "Constraints, such as width * height <= 900, one on each line",
        "\n".join(start),
        key=f"{key} constraints",
    )
    with explained():
        document = document | {"constraints": [line for line in text.splitlines() if line.strip()]}
        return _checked(document, needs_function)
    return None


def _problem(document: dict[str, Any]) -> Problem:
    return Problem(**parse_problem(tomli_w.dumps(document), "The problem")[0])


def _checked(document: dict[str, Any], needs_function: bool = False) -> dict[str, Any]:
    """A stand-in objective lets each part be checked before the objectives are chosen."""
    formulas = document.get("formulas", {}) | {"(objective)": "0"}
    problem = _problem({"minimize": ["(objective)"]} | document | {"formulas": formulas})
    if needs_function:
        problem.require_function()
    return document


def _formulas(text: str) -> dict[str, str]:
    formulas = {}
    for line in filter(str.strip, text.splitlines()):
        name, sign, formula = (part.strip() for part in line.partition("="))
        if not sign or name in formulas:
            raise AdvisorError(f"The line {line.strip()!r} must be 'name = formula', with a new name.")
        formulas[name] = formula
    return formulas


def _row(name: str, variable: Variable) -> dict[str, Any]:
    if isinstance(variable, Choice):
        return {"name": name, "kind": "choice", "values": "; ".join(map(str, variable.values))}
    kind = "integer" if isinstance(variable, Integer) else "log" if variable.log else "real"
    return {"name": name, "kind": kind, "low": variable.low, "high": variable.high}


def _definition(row: dict[Any, Any]) -> Any:
    bounds = [row["low"], row["high"]]
    if row["kind"] != "choice":
        return {"integer": {"integer": bounds}, "log": {"real": bounds, "log": True}}.get(row["kind"], bounds)
    text = row["values"] if pd.notna(row["values"]) else ""
    values = [value.strip() for value in text.split(";" if ";" in text else ", ") if value.strip()]
    try:
        return {
            "choice": tomllib.loads(f"numbers = [{', '.join(v.replace(',', '.').lower() for v in values)}]")[
                "numbers"
            ]
        }
    except tomllib.TOMLDecodeError:
        return {"choice": values}
