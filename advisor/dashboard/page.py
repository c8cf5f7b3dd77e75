"""The page's frame: the sidebar, and the view that the address asks for."""

from contextlib import suppress

import streamlit as st

from advisor.core.errors import AdvisorError
from advisor.dashboard.runs import StoredRun
from advisor.dashboard.widgets import explained, literal, open_run
lazy from advisor.dashboard.describe import describe
lazy from advisor.dashboard.explore import explore
lazy from advisor.dashboard.run_view import show_run

LISTED_RUNS, ALL_RUNS = 8, 500
STYLE = """<style>
.stMainBlockContainer { padding: 3rem 3rem 4rem; max-width: 1400px }
[data-testid=stStatusWidget] { display: none }
.stMain h2 { font-size: 1.6rem }
.stMain h3 { font-size: 1.2rem }
</style>"""


def show() -> None:
    st.set_page_config("advisor", layout="wide", initial_sidebar_state=250)
    st.html(STYLE)
    with st.sidebar:
        _sidebar()
    with explained():
        if "run" in st.query_params:
            show_run(StoredRun.named(st.query_params["run"]))
        elif "space" in st.query_params:
            explore()
        else:
            describe()


def _sidebar() -> None:
    st.title("advisor")
    st.caption("Finds the best trade-offs of a design problem in few evaluations.")
    st.button("New problem", on_click=_new_problem, width="stretch")
    st.button("Instance space", on_click=st.query_params.from_dict, args=[{"space": ""}], width="stretch")
    runs = StoredRun.latest(ALL_RUNS if st.session_state.get("all runs") else LISTED_RUNS)
    if runs:
        st.subheader("Runs")
    for run in runs:
        with suppress(AdvisorError):
            request, (_, month, day, time, _) = run.request, run.name.split("-")
            title = f"{request.title}, {request.solver}" if request.solver else request.title
            label = f"{literal(title[:40])} :gray[{month}-{day} {time[:2]}:{time[2:4]}]"
            st.button(label, run.name, on_click=open_run, args=[run.name], type="tertiary")
    if len(runs) >= LISTED_RUNS:
        st.toggle("Show older runs", key="all runs")


def _new_problem() -> None:
    st.session_state.pop("edited", None)
    open_run(None)
