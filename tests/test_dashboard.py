import os
import re
import sys

import numpy as np
import pandas as pd
import pytest

import advisor
from tests.browser import CHROMIUM, browser, fill, mark, press, seen, served
from tests.support import ROOT, write

SLOW = """
import time
from pathlib import Path

def simulate(a, b):
    with (Path(__file__).parent / "calls").open("a") as calls:
        print(a, b, file=calls)
    while not (Path(__file__).parent / "go").exists() and len(Path(calls.name).read_text().splitlines()) > 16:
        time.sleep(0.05)
    return {"cost": a + b, "loss": 1 - a + b}
"""
SLOW_TOML = """
function = "slow.py:simulate"
minimize = ["cost", "loss"]
variables = {a = [0, 1], b = [0, 1]}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The address, the browser, and the folder of the problem that the dashboard was started with."""
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("the browser tests need Chromium: apt-get install chromium")
    folder = tmp_path_factory.mktemp("site")
    write(folder / "slow.py", SLOW)
    write(folder / "slow.toml", SLOW_TOML)
    with served(folder / "home", str(folder / "slow.toml")) as address, browser() as context:
        yield address, context, folder


@pytest.fixture
def page(site):
    address, context, _ = site
    page, requested = context.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    seen(page, "Describe the problem")
    yield page
    assert page.get_by_test_id("stException").count() == 0
    assert all(url.startswith((address, "blob:", "data:")) for url in requested)
    page.close()


def downloaded(page, label):
    with page.expect_download() as download:
        press(page, label)
    return download.value.path()


def solve(page, budget):
    fill(page, "Budget: evaluations in all", str(budget))
    press(page, "Recommend")
    seen(page, re.compile(f"The probe took .* of {budget} evaluations"))
    press(page, "Solve")


def test_the_example_gives_the_front_that_python_gives(page):
    page.get_by_text("An example").click()
    seen(page, "finned heat sink")
    solve(page, 40)
    seen(page, "Choose a design")
    history = pd.read_csv(downloaded(page, "CSV"))
    same = advisor.solve(ROOT / "examples" / "heat_sink.toml", 40, seed=0)
    assert np.allclose(history.cooling, same.history.cooling)
    limit = same.front.mass.quantile(0.2)
    fill(page, "Limits", f"mass <= {limit}")
    seen(page, f"Design {same.pick(f'mass <= {limit}').name}")


def test_a_typed_problem_shows_its_mistake_and_then_solves(page):
    page.get_by_text("Type it").click()
    formulas = "sheet = radius * {}\nvolume = radius^2 * height"
    fill(page, "Formulas", formulas.format("heigth"), "Control+Enter")
    assert "height" in seen(page, re.compile("heigth.*did you mean", re.I))
    fill(page, "Formulas", formulas.format("height"), "Control+Enter")
    solve(page, 30)
    seen(page, "Choose a design")
    history = pd.read_csv(downloaded(page, "CSV"))
    assert len(history) == 30 and np.allclose(history.sheet, history.radius * history.height)


def upload(page, path):
    page.get_by_text("Upload a table or problem").click()
    page.locator("input[type=file]").set_input_files(path)


def test_an_uploaded_table_gives_next_designs_and_its_names_stay_text(page, tmp_path):
    heat, time = np.random.default_rng(0).uniform(1, 9, (2, 15)).round(2)
    table = pd.DataFrame({"heat": heat, "time": time, "<b>cost</b>": heat * time, "*gain*": heat + time})
    table.to_csv(tmp_path / "trials.csv", sep=";", decimal=",", index=False)
    upload(page, tmp_path / "trials.csv")
    mark(page, "Variables: what you set", "heat", "time")
    mark(page, "Minimise", "<b>cost</b>")
    mark(page, "Maximise", "*gain*")
    press(page, "Use this table")
    seen(page, "minimise <b>cost</b>, maximise *gain*")
    designs = pd.read_csv(downloaded(page, "Download the designs"))
    assert designs.columns.tolist() == ["heat", "time"] and len(designs) == 5
    assert designs.heat.between(1, 9).all()


def test_an_uploaded_problem_runs_no_program(page, tmp_path):
    trace = tmp_path / "trace"
    command = [sys.executable, "-c", f"open({str(trace)!r}, 'w')"]
    write(tmp_path / "p.toml", SLOW_TOML.replace('function = "slow.py:simulate"', f"command = {command!r}"))
    upload(page, tmp_path / "p.toml")
    seen(page, "names a program")
    assert not trace.exists() and page.get_by_role("button", name="Recommend").count() == 0


def test_a_reload_in_the_middle_of_a_run_comes_back_to_it(page, site):
    address, context, folder = site
    solve(page, 30)
    page.locator(".js-plotly-plot .legendtext").get_by_text("front").wait_for()
    page.reload()
    seen(page, re.compile(r"1\d of 30 evaluations"))
    with context.new_page() as other:
        other.goto(address)
        seen(other, "Describe the problem")
    (folder / "go").touch()
    seen(page, "after 30 evaluations")
    calls = (folder / "calls").read_text().splitlines()
    assert len(calls) == len(set(calls)) == 30


def test_both_ways_to_start_have_the_same_settings():
    places = ROOT, ROOT / "advisor" / "dashboard"
    first, second = ((place / ".streamlit" / "config.toml").read_text() for place in places)
    assert first == second and 'address = "127.0.0.1"' in first
