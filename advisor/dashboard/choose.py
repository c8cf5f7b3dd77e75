"""The last step: from a front to one design, and the next designs for someone with only a table."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
lazy import pandas as pd

from advisor.dashboard.runs import StoredRun
from advisor.dashboard.widgets import bullets, chart, explained, literal
lazy from advisor.api.result import Result
lazy from advisor.api.saving import csv_text
lazy from advisor.api.stepwise import suggest

FILES = {"CSV": ".csv", "Excel": ".xlsx", "HTML report": ".html"}
MOST_WEIGHTS, MOST_AXES = 12, 16


def next_designs(run: StoredRun, result: Result) -> None:
    st.header("2. Next designs to try")
    designs = _suggested(run.name, st.number_input("How many", 1, 500, 5, width=200), result)
    st.dataframe(designs, hide_index=True)
    st.download_button("Download the designs", csv_text(designs), "next designs.csv", on_click="ignore")
    st.caption("Try them, add them with their results to your table, and upload it again.")


@st.cache_data(max_entries=16, show_spinner="Fitting models to the table")
def _suggested(name: str, count: int, _result: Result) -> pd.DataFrame:
    run = StoredRun(name)
    return suggest(_result.problem, run.data, count, seed=run.request.seed)


def choose(result: Result, key: str, step: int) -> None:
    st.header(f"{step}. Choose a design")
    bullets([result.summary()[0], *result.notes])
    if len(result.front):
        _narrow(result, key)
    elif result.points.valid.any():
        chart(result.plot(), "front")
    with st.container(horizontal=True):
        for label, suffix in FILES.items():
            st.download_button(label, partial(_saved, result, suffix), f"result{suffix}", on_click="ignore")


def _narrow(result: Result, key: str) -> None:
    objectives, columns = list(result.problem.objectives), result.front.columns.tolist()
    plot, side = st.columns([2.2, 1], gap="large")
    with side:
        example = f"{objectives[0]} <= {float(f'{result.front[objectives[0]].median():.3g}'):g}"
        where = st.text_input(
            "Limits", placeholder=example, key=f"{key} where", help="Join several with 'and'."
        ).strip()
        with st.expander("How much each objective matters"):
            weights = {
                name: st.slider(literal(name), 0, 10, 5, key=f"{key} weight {name}")
                for name in objectives[:MOST_WEIGHTS]
            }
        with explained() as mistakes:
            design = result.pick(where, weights=weights if set(weights.values()) != {5} else None)
        if mistakes:
            where, design = "", result.pick()
    with plot:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            views = ["Scatter", "Parallel coordinates"]
            view = st.segmented_control(
                "View", views, default=views[len(objectives) > 3], required=True, key=f"{key} kind"
            )
            if view == "Scatter":
                starts = [columns.index(name) for name in [*objectives, *columns][:2]]
                axes = [
                    st.selectbox(label, columns, i, key=f"{key} {label}")
                    for label, i in zip(("Across", "Up"), starts, strict=True)
                ]
            else:
                axes = list(
                    dict.fromkeys(
                        [*result.problem.variables][: max(MOST_AXES - len(objectives), 0)] + objectives
                    )
                )
        figure_key = f"{key} front {where} {weights}"  # new limits or weights forget the click
        clicked = st.session_state.get(figure_key, {}).get("selection", {}).get("points", [])
        if clicked and "customdata" in clicked[0]:
            st.session_state[f"{figure_key} row"] = clicked[0]["customdata"]
        if (row := st.session_state.get(f"{figure_key} row")) is not None:
            design = result.design(row)
        figure = result.plot(axes, where=where, mark=design.name, parallel=view != "Scatter")
        chart(figure, figure_key, on_select="rerun", selection_mode="points")
    with side:
        _design(result, design)
    with st.expander(f"The front as a table ({len(shown := result.within(where)):,} designs)"):
        st.dataframe(shown.head(5000))


def _design(result: Result, design: pd.Series) -> None:
    state = "on the front" if design.name in result.front.index else "beaten by others"
    st.markdown(f"**Design {design.name}**, {state if result.points.feasible[design.name] else 'infeasible'}")
    values = [f"{value:.5g}" if isinstance(value, float) else str(value) for value in design]
    st.dataframe(
        {"name": design.index.tolist(), "value": values},
        hide_index=True,
        height=min(35 * len(values) + 38, 318),
    )
    st.caption(literal(f"Binding: {'; '.join(design.attrs['binding'][:12]) or 'nothing'}"))


def _saved(result: Result, suffix: str) -> bytes:
    with TemporaryDirectory() as folder:
        result.save(path := Path(folder, f"result{suffix}"))
        return path.read_bytes()
