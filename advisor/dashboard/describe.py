"""Step 1: the problem, from an example, typed, a benchmark or an uploaded file."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
lazy import tomli_w

from advisor.core import limits
from advisor.core.files import examples_folder, read_text
from advisor.dashboard.launch import launched_problem
from advisor.dashboard.runs import Request, StoredRun
from advisor.dashboard.widgets import explained, open_run
lazy from advisor.core.tables import WORKBOOKS, Table
lazy from advisor.dashboard import editor
lazy from advisor.dashboard.editor import edit
lazy from advisor.problems import PROBLEMS, get

SOURCES = {
    "example": "An example",
    "typed": "Type it",
    "benchmark": "A benchmark",
    "upload": "Upload a table or problem",
}
STARTER = """
minimize = ["sheet"]
maximize = ["volume"]
constraints = ["height <= 4 * radius"]
variables = {radius = [2, 10], height = [4, 30]}
formulas = {sheet = "2 * pi * radius * (radius + height)", volume = "pi * radius^2 * height"}
"""


def describe() -> None:
    st.header("1. Describe the problem")
    sources = ({"file": "Your file"} if launched_problem() else {}) | SOURCES
    earlier: Request | None = st.session_state.get("edited")
    first = list(sources).index("typed") if earlier else 0
    source = st.radio(
        "Start from", list(sources), first, sources.get, horizontal=True, label_visibility="collapsed"
    )
    with explained():
        data = b""
        if source == "upload":
            request, data = _uploaded()
        elif source == "typed":
            request = _typed(
                earlier.toml if earlier else STARTER, earlier.title if earlier else "Typed problem"
            )
        else:
            request = (
                _benchmark()
                if source == "benchmark"
                else _from_file(launched_problem() if source == "file" else None)
            )
        if request is not None:
            _launch(request, data)


def _from_file(path: Path | None) -> Request:
    def title(path: Path) -> str:
        return path.stem.replace("_", " ").capitalize()

    path = path or st.columns(3)[0].selectbox(
        "Example", sorted(examples_folder().glob("*.toml")), format_func=title
    )
    assert path is not None
    st.code(read_text(path, limits.PROBLEM_FILE_BYTES), "toml", height=300)
    return Request(title(path), file=str(path))


def _typed(toml: str, title: str) -> Request | None:
    edited = edit(toml, key=str(hash(toml)))
    return Request(title, toml=edited) if edited else None


def _benchmark() -> Request:
    first, second, third = st.columns(3)
    name = first.selectbox("Benchmark", sorted(PROBLEMS), sorted(PROBLEMS).index("mw1"))
    variables = second.number_input("Variables", 1, limits.VARIABLES, None, placeholder="as usual")
    objectives = third.number_input("Objectives", 2, limits.OBJECTIVES, None, placeholder="as usual")
    known = get(name, variables, objectives)
    st.caption(
        f"{len(known.lower)} variables, {known.objectives} objectives, {known.constraints} constraints"
    )
    return Request(name, benchmark={"name": name, "variables": variables, "objectives": objectives})


def _uploaded() -> tuple[Request | None, bytes]:
    label = "A CSV or Excel table with one row for each design that you tried, or a problem file"
    file = st.file_uploader(label, ["csv", "tsv", "txt", "toml", *sorted(WORKBOOKS)])
    if file is None:
        return None, b""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"upload{Path(file.name).suffix.lower()}")
        path.write_bytes(file.getvalue())
        if path.suffix == ".toml":
            return _typed(read_text(path, limits.PROBLEM_FILE_BYTES), Path(file.name).stem), b""
        if st.session_state.get("table", [None])[0] != file.file_id:
            st.session_state["table"] = file.file_id, Table.read(path)
    toml = _marked(st.session_state["table"][1], file.file_id)
    return Request(Path(file.name).stem, toml=toml, data=path.name) if toml else None, file.getvalue()


def _marked(table: Table, key: str) -> str | None:
    """The problem that the user's marks on the columns describe."""
    named = {title.strip(): j for j, title in enumerate(table.header) if title.strip()}
    st.dataframe({title: table.texts(j)[:100] for title, j in named.items()}, height=180)
    labels = {"variables": "Variables: what you set", "minimize": "Minimise", "maximize": "Maximise"}
    marks = {
        name: column.multiselect(label, list(named), key=f"{key} mark {name}")
        for column, (name, label) in zip(st.columns(3), labels.items(), strict=True)
    }
    if not marks["variables"] or not marks["minimize"] + marks["maximize"]:
        st.info("Mark the columns that you set, and at least one to minimise or maximise.")
        return None
    left, right = st.columns(2, gap="large")
    with left:
        ranges = {name: table.variable(named[name]) for name in marks["variables"]}
        document: Any = editor.variables(ranges, f"{key} {list(ranges)}")
    with right:
        document = document and editor.constraints(marks | document, [], key, needs_function=False)
    return tomli_w.dumps(document) if document else None


def _launch(request: Request, data: bytes) -> None:
    if not request.data:
        first, second, third = st.columns(3)
        request.budget = first.number_input("Budget: evaluations in all", 1, limits.BUDGET, 200, 50)
        request.seed = second.number_input("Seed", 0, 2**31, 0)
        if request.file:
            request.workers = third.number_input("Evaluations at once", 1, 256, 1)
    if st.button("Use this table" if request.data else "Recommend", type="primary"):
        problem = request.problem()
        if not request.data:
            problem.require_function()
        run = StoredRun.create(request, data)
        if not request.data:
            run.start("recommend")
        open_run(run.name)
        st.rerun()
