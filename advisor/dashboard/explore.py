"""The instance space of the shipped table, or of an uploaded MATILDA file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import streamlit as st

from advisor.api.advice import MEANINGS, load_model
from advisor.api.space_plots import coloured_space_plot, space_plot
from advisor.dashboard.widgets import chart, literal
lazy from advisor.metadata.study import Study
lazy from advisor.selection.instance_space import Goal, InstanceSpace

Shown = tuple["InstanceSpace", pd.DataFrame, list[str]]  # with each point's features and suite


def explore() -> None:
    st.header("Instance space")
    st.markdown(
        "Each point is a problem, and like problems lie together. A footprint is where a solver is good."
    )
    with st.expander("Use a MATILDA metadata.csv of your own"):
        file = st.file_uploader("File", ["csv"], label_visibility="collapsed")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            epsilon = st.number_input("Limit of a good performance", value=0.2, format="%g", width=220)
            maximize, relative = (
                st.checkbox("More is better"),
                st.checkbox("The limit is a share of the best"),
            )
    first, second, third = st.columns(3)
    if file is None:
        budgets = load_model().budgets
        space, features, suites = _shipped(first.selectbox("Budget", budgets, len(budgets) - 1))
    else:
        space, features, suites = _uploaded(file.getvalue(), maximize, relative, epsilon)
    names, shares = features.index.astype(str).tolist(), space.good.mean(axis=0)
    order = np.argsort(-shares, kind="stable")
    by = second.selectbox("Colour by", ["Solver", "Feature", "Suite"])
    if by == "Solver":
        figure = space_plot(space, names, third.selectbox("Solver", [space.algorithms[s] for s in order]))
    elif by == "Feature":
        feature = third.selectbox(
            "Feature", list(dict.fromkeys([*space.features, *features.dropna(axis=1, how="all")]))
        )
        st.caption(literal(MEANINGS.get(feature, feature).capitalize()))
        figure = coloured_space_plot(space, names, features[feature].to_numpy(dtype=float))
    else:
        figure = coloured_space_plot(space, names, suites)
    plot, side = st.columns([2, 1.1], gap="large")
    with plot:
        chart(figure.update_layout(height=520), "space")
    prints = [space.footprints[name] for name in space.algorithms]
    table = pd.DataFrame(
        {
            "solver": space.algorithms,
            "good on": shares,
            "area": [p.area for p in prints],
            "purity": [p.purity for p in prints],
        }
    )
    percent = {
        name: st.column_config.NumberColumn(format="percent") for name in ("good on", "area", "purity")
    }
    side.dataframe(
        table.iloc[order].round(2), hide_index=True, height=520, column_config=percent, placeholder=""
    )
    st.caption(
        literal(f"The plane is made from: {'; '.join(MEANINGS.get(name, name) for name in space.features)}.")
    )


def _shipped(budget: int) -> Shown:
    _, space, evidence = load_model().plane(budget)
    return (
        space,
        pd.DataFrame(evidence.X, index=evidence.problem, columns=evidence.features.tolist()),
        evidence.suite.tolist(),
    )


@st.cache_resource(max_entries=4, show_spinner="Analysing")
def _uploaded(content: bytes, maximize: bool, relative: bool, epsilon: float) -> Shown:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "metadata.csv")).write_bytes(content)
        study = Study.read(path)
    space = study.analyse(Goal(maximize=maximize, relative=relative, epsilon=epsilon))
    return (
        space,
        study.features.iloc[space.rows],
        [study.sources[i] if study.sources else "all" for i in space.rows],
    )
