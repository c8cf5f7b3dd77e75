"""The base problem of the user cases, and what several test files need."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

from advisor import Problem
from advisor.core.indicators import igd

ROOT = Path(__file__).parents[1]
BOX = {"x1": (0, 1), "x2": (0, 1), "x3": (0, 1)}
FRONT = np.column_stack([np.linspace(0, 1, 500), 1 - np.sqrt(np.linspace(0, 1, 500))])
BASE_SOURCE = "f1, f2 = x1, 1 - x1**0.5 + (x2 - 0.5) ** 2 + (x3 - 0.5) ** 2"
BASE_TOML = """
minimize = ["f1", "f2"]
[variables]
x1 = [0, 1]
x2 = [0, 1]
x3 = [0, 1]
"""
FORMULAS_TOML = BASE_TOML + '[formulas]\nf1 = "x1"\nf2 = "1 - sqrt(x1) + (x2 - 0.5)^2 + (x3 - 0.5)^2"\n'


def base(x1, x2, x3):
    return {"f1": x1, "f2": 1 - x1**0.5 + (x2 - 0.5) ** 2 + (x3 - 0.5) ** 2}


class Counted:
    """A function that keeps the arguments of each call."""

    def __init__(self, function=base):
        self.function, self.calls = function, []

    def __call__(self, **design):
        self.calls.append(design)
        return self.function(**design)


def problem(function=base, **changes):
    return Problem(function, **{"variables": BOX, "minimize": ["f1", "f2"], **changes})


def distance(result, front=FRONT):
    return igd(result.F, front)


def write(path, text):
    path.write_text(textwrap.dedent(text))
    return path


def python(*arguments, **options):
    """Start Python on this checkout."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )


def finished(process):
    out, err = process.communicate(timeout=300)
    return process.returncode, out, err
