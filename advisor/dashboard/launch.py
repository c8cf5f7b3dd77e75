"""Starts Streamlit on this computer alone."""

import os
import tomllib
from pathlib import Path

lazy from streamlit.web.cli import main as streamlit

lazy from advisor.core.problem import Problem

PROBLEM = "ADVISOR_DASHBOARD_PROBLEM"  # the only way in for a problem that runs code
HERE = Path(__file__).parent


def launch(problem: Path | None, port: int, browser: bool) -> None:
    """The settings go on the command line, where no other Streamlit setting can undo them."""
    if problem is not None:
        Problem.load(problem)
        os.environ[PROBLEM] = str(problem.resolve())
    flags = [f"--server.port={port}", *["--server.headless=true"] * (not browser)]
    settings = tomllib.loads((HERE / ".streamlit" / "config.toml").read_text())
    for section in ("server", "browser"):
        for key, value in settings[section].items():
            flags += [f"--{section}.{key}={item}" for item in (value if isinstance(value, list) else [value])]
    streamlit(["run", str(HERE / "app.py"), *flags], prog_name="streamlit")


def launched_problem() -> Path | None:
    return Path(os.environ[PROBLEM]) if PROBLEM in os.environ else None
