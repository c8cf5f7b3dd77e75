"""Steps 2 and 3: the advice, and the run that follows it."""

import time
from dataclasses import replace
from pathlib import Path

import streamlit as st
lazy from plotly.io import from_json

from advisor.core import limits
from advisor.core.files import read_text
from advisor.dashboard.runs import Request, StoredRun
from advisor.dashboard.widgets import bullets, chart, explained, literal, open_run
lazy from advisor.api.advice import Advice
lazy from advisor.api.jobs import solve
lazy from advisor.api.result import Result
lazy from advisor.dashboard.choose import choose, next_designs
lazy from advisor.solvers import SOLVERS

POLL_SECONDS = 0.25
STALE_ELEMENTS = 30  # Streamlit leaves the last page's elements in view until a script ends or replaces them


def show_run(run: StoredRun) -> None:
    request = run.request
    _problem(run, request)
    if request.data:
        result = _result(run.name, 0)
        next_designs(run, result)
        return choose(result, run.name, 3)
    if run.process() is not None:
        return _running(run)
    status = run.read("status")
    if "ended" not in status or "error" in status:
        st.error(
            literal(
                status.get("error", f"The run's process died; see {run.folder / 'log.txt'}. Nothing is lost.")
            )
        )
    result = _stored_result(run)
    solved = status.get("job") == "solve"
    if result.advice is not None:
        st.header("2. Advice")
        st.success(literal(result.advice.headline()))
        with st.expander("Why this solver", expanded=not solved):
            _evidence(result.advice, run.name)
    _solve(run, request, result, status)
    if solved:
        choose(result, run.name, 4)
        _rivals(run, request, result)
    return None


def _stored_result(run: StoredRun) -> Result:
    return _result(
        run.name, (run.folder / "status.json").stat().st_mtime_ns + run.read("process").get("pid", 0)
    )


@st.cache_resource(max_entries=8, show_spinner="Reading the run")
def _result(name: str, version: int) -> Result:
    run = StoredRun(name)
    return solve(run.request.problem(), 0, data=run.data, store=False if run.data else run.journal)


def _problem(run: StoredRun, request: Request) -> None:
    st.header(f"1. {literal(request.title)}")
    problem = request.problem()
    goals = [
        f"{'minimise' if sign > 0 else 'maximise'} {n}"
        for n, sign in zip(problem.objectives, problem.signs, strict=True)
    ]
    counts = {"variable": len(problem.variables), "constraint": len(problem.constraints)}
    sizes = ", ".join(f"{count:,} {word}{'s' * (count != 1)}" for word, count in counts.items())
    st.markdown(literal(f"{sizes}; {', '.join(goals[:8])}{', ...' * (len(goals) > 8)}."))
    toml = read_text(Path(request.file), limits.PROBLEM_FILE_BYTES) if request.file else request.toml
    with st.container(horizontal=True):
        if toml and not problem.outputs and st.button("Edit a copy"):
            st.session_state["edited"] = replace(request, toml=toml)
            open_run(None)
            st.rerun()
        if toml:
            st.download_button("Problem as TOML", toml, "problem.toml", on_click="ignore")
        with st.popover("The same in Python"):
            st.code(python_call(request))


def python_call(request: Request) -> str:
    lines = ["import advisor", "", f"problem = advisor.Problem.load({request.file or 'problem.toml'!r})"]
    if request.benchmark:
        arguments = ", ".join(f"{name}={value!r}" for name, value in request.benchmark.items() if value)
        lines[1:] = ["from advisor.problems import get", "", f"problem = get({arguments}).problem()"]
    workers = f", workers={request.workers}" * (request.workers > 1)
    settings = f"problem, budget={request.budget}, seed={request.seed}{workers}"
    if request.data:
        table = request.title + Path(request.data).suffix
        lines += [f"designs = advisor.suggest(problem, {table!r}, count=5, seed={request.seed})"]
        lines += [f"result = advisor.solve(problem, budget=0, data={table!r})"]
    elif request.solver:
        lines += [f"result = advisor.solve({settings}, solver={request.solver!r})"]
    else:
        lines += [
            f"advice = advisor.recommend({settings})",
            "print(advice)",
            f"result = advisor.solve(advice{workers})",
        ]
    return "\n".join([*lines, "print(result.pick())"])


def _evidence(advice: Advice, key: str) -> None:
    views = {
        "Ranking": lambda: chart(advice.plot_ranking().update_layout(height=280), "ranking"),
        "Among known problems": lambda: chart(advice.plot(), "space"),
        "Landscapes": lambda: chart(advice.plot_landscapes(), "landscapes"),
        "Redundant objectives": lambda: st.text(advice.redundancy.explain()),
    }
    view = st.segmented_control(
        "Evidence",
        list(views),
        default="Ranking",
        required=True,
        key=f"{key} view",
        label_visibility="collapsed",
    )
    if view == "Ranking":
        left, right = st.columns([1.3, 1], gap="large")
        with left:
            bullets([*advice.reasons, *advice.notes])
    with right if view == "Ranking" else st.container(), explained():
        views[view]()


def _solve(run: StoredRun, request: Request, result: Result, status: dict[str, str]) -> None:
    st.header("3. Solve")
    solved = status.get("job") == "solve"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if solved and status.get("ended") == "done":
            more = st.number_input(
                "More evaluations", 1, limits.BUDGET, min(request.budget, limits.BUDGET), width=200
            )
            if st.button("Add budget"):
                run.update(replace(request, budget=request.budget + more))
                _start(run, "solve")
        elif st.button("Solve" if not solved and result.advice else "Resume", type="primary"):
            _start(run, "solve" if solved or result.advice else "recommend")
    st.caption(f"{result.evaluations:,} of {request.budget:,} evaluations are spent.")


def _start(run: StoredRun, job: str) -> None:
    run.start(job)
    st.rerun()


def _rivals(run: StoredRun, request: Request, result: Result) -> None:
    st.subheader("Compare with another solver")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        solver = st.selectbox("Solver", [name for name in SOLVERS if name != result.solver], width=200)
        if st.button(f"Compare ({request.budget:,} more evaluations)"):
            rival = StoredRun.create(replace(request, solver=solver, rivals=[run.name]))
            run.update(replace(request, rivals=[*request.rivals, rival.name]))
            open_run(rival.name)
            _start(rival, "solve")
    rivals = [
        rival for rival in map(StoredRun, request.rivals) if rival.read("status") and not rival.process()
    ]
    if rivals:
        with explained():
            chart(result.compare(*map(_stored_result, rivals)), "comparison")


def _running(run: StoredRun) -> None:
    """Follow the process until it ends. A click or a reload only interrupts the following."""
    solving = run.read("status").get("job") == "solve"
    st.header("3. Solving" if solving else "2. Probing")
    st.button(
        "Stop", on_click=run.stop, help="Every finished evaluation is kept, and the run can be resumed."
    )
    bar, plot, drawn = st.progress(0.0, "Starting"), st.empty(), None
    for _ in range(STALE_ELEMENTS):
        st.empty()
    while run.process() is not None:
        status, figure = run.read("status"), run.read("front").get("figure")
        share, words = 0.0, "Starting"
        if "done" in status:
            words = (
                f"{status['done']:,} of {status['total']:,} evaluations"
                if solving
                else f"{status['done']:,} evaluations"
            )
            if solving and status["seconds_left"] is not None:
                words += f", about {_duration(status['seconds_left'])} left"
            share = min(status["done"] / status["total"] * (1 if solving else 10), 1.0)
        bar.progress(share, words)
        if solving and figure and figure != drawn:
            drawn = figure
            with plot:
                chart(from_json(figure), f"live {time.monotonic_ns()}")
        time.sleep(POLL_SECONDS)
    st.rerun()


def _duration(seconds: float) -> str:
    unit, size = next(
        (unit, size)
        for unit, size in (("h", 3600), ("min", 60), ("s", 1))
        if seconds >= 2 * size or size == 1
    )
    return f"{seconds / size:.0f} {unit}"
