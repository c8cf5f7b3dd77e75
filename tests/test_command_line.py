import io
import shlex
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pandas as pd
import pytest

from advisor.cli import main
from tests.support import BASE_SOURCE, BASE_TOML, FORMULAS_TOML, ROOT, finished, python, write


@pytest.fixture
def advisor(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with p.toml, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    write(tmp_path / "p.toml", FORMULAS_TOML)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["advisor", *shlex.split(line)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


def test_recommend_prints_the_command_that_goes_on_from_its_probe(advisor):
    code, out, _ = advisor("recommend p.toml --budget 40")
    assert code == 0 and "confidence" in out
    code, out, err = advisor(
        out.splitlines()[-1].strip().removeprefix("advisor") + " --out a.csv --out a.html"
    )
    assert code == 0 and "10 evaluations came from the journal" in out and "40/40" in err
    assert len(pd.read_csv("a.csv")) == 40


@pytest.mark.parametrize("name", ["heat_sink", "inductor", "water_rocket"])
def test_the_examples_solve(name, advisor):
    assert advisor("examples")[0] == 0
    assert advisor(f"solve examples/{name}.toml --budget 30 --seed 0 --out a.csv")[0] == 0
    assert pd.read_csv("a.csv").on_front.sum() > 2


@pytest.mark.parametrize(
    "line, cause",
    [
        ("solve gone.toml --budget 9", "gone.toml"),
        ("solve p.toml --budget 9 --out a.pdf", "must end in"),
        ("solve p.toml --budget 9 --out p.toml/a.csv", "cannot be written"),
        ("solve p.toml --budget 9 --data a.csv --out a.csv", "would replace"),
        ("solve p.toml --budget 9 --solver nsga2 --option population_size=-1", "population_size"),
        ("solve p.toml --budget 9 --workers many", "workers"),
        ("reduce p.toml", "p.toml"),
        ("metadata train nowhere", "no metadata table"),
    ],
)
def test_a_mistake_is_one_line_and_costs_no_evaluation(line, cause, advisor):
    code, out, err = advisor(line)
    assert code == 1 and cause in err and len(err.strip().splitlines()) == 1 and not out


def test_suggest_and_reduce_read_a_saved_history(advisor):
    advisor("solve p.toml --budget 600 --solver nsga2 --seed 0 --out a.xlsx")
    code, out, _ = advisor("suggest p.toml --data a.xlsx --count 3")
    assert code == 0 and pd.read_csv(io.StringIO(out)).shape == (3, 3)
    code, out, _ = advisor("reduce a.xlsx --minimize f1 --minimize f2 --minimize x1")
    assert code == 0 and "together" in out


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_after_a_stop(stop, tmp_path):
    write(
        tmp_path / "model.py",
        f"""
        import os, time

        def model(x1, x2, x3):
            with open("calls", "a") as file:
                file.write("x")
                if file.tell() == 25:
                    open("waiting", "w").close()
                    file.flush()
                    time.sleep(200)
            {BASE_SOURCE}
            return dict(f1=f1, f2=f2)
        """,
    )
    write(tmp_path / "p.toml", 'function = "model.py:model"' + BASE_TOML)
    line = shlex.split("-m advisor solve p.toml --budget 40 --solver nsga2 --out a.csv")
    process = python(*line, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while not (tmp_path / "waiting").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(stop)
    code, _, err = finished(process)
    assert code and "Traceback" not in err and ("resumes" in err) == (stop == signal.SIGINT)
    assert finished(python(*line, cwd=tmp_path))[0] == 0
    assert len((tmp_path / "calls").read_text()) == 41 and len(pd.read_csv(tmp_path / "a.csv")) == 40


def test_heavy_libraries_load_only_when_needed():
    script = """
import sys, advisor, advisor.cli
assert not {"numpy", "pandas", "numba"} & set(sys.modules)
advisor.solve(advisor.Problem.from_arrays(lambda X: X, [0, 0], [1, 1]), 40)
assert not {"torch", "streamlit", "pymoo", "sklearn", "plotly"} & set(sys.modules)
"""
    code, _, err = finished(python("-c", script))
    assert code == 0, err


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_solves_outside_the_checkout(source, tmp_path):
    def run(*command, cwd=tmp_path, **options):
        return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True, **options).stdout

    copy, target = tmp_path / "copy", tmp_path / "site"
    shutil.copytree(
        ROOT, copy, symlinks=True, ignore=shutil.ignore_patterns(".venv", ".git", "*cache*", "docs")
    )
    if source == "git":
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for command in (["init"], ["add", "-A"], [*author, "commit", "-m", "copy"]):
            run("git", *command, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=copy)
        (requirement,) = (copy / "dist").glob("*.whl")
        assert "advisor/dashboard/.streamlit/config.toml" in zipfile.ZipFile(requirement).namelist()
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        target,
        requirement,
    )
    installed = {"env": {"PYTHONPATH": str(target), "ADVISOR_HOME": str(tmp_path), "OMP_NUM_THREADS": "1"}}
    assert str(target) in run(
        sys.executable, "-c", "import advisor.solvers as s; print(s.__file__)", **installed
    )
    run(target / "bin" / "advisor", "examples", **installed)
    assert "on the front" in run(
        target / "bin" / "advisor", "solve", "examples/heat_sink.toml", "--budget", "10", **installed
    )
