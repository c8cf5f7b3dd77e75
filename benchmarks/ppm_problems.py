"""Published problems with their optimum moved at random, for judging the population model.

The model was designed on `TUNING` and on its own lessons. `HELD_OUT` was only ever measured.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from advisor.core.errors import AdvisorError
from advisor.core.points import Array
from advisor.problems import Benchmark, get

SIZES = (30, 100, 300, 1000, 5000)
ANY = (2, 3, 10)
HELD_OUT = {  # problem: its numbers of objectives
    "zdt6": (2,),
    "dtlz2": ANY,
    "lsmop7": ANY,
    "lsmop8": ANY,
    "lsmop9": ANY,
    "wfg4": ANY,
    "wfg5": ANY,
    "wfg7": ANY,
    "c3dtlz4": ANY,
    "lircmop7": (2,),
    "lircmop13": (3,),
}
TUNING = {
    "zdt1": (2,),
    "zdt3": (2,),
    "dtlz1": (3,),
    "dtlz7": (3, 10),
    "lsmop1": (2, 3),
    "lsmop4": (2,),
    "cf4": (2,),
}
OPTIMA = {"zdt": 0.0, "dtlz": 0.5, "dtlz7": 0.0, "cdtlz": 0.5, "wfg": 0.35, "lircmop13": 0.5}


class Case(NamedTuple):
    name: str
    variables: int
    objectives: int
    seed: int


def cases(problems: dict[str, tuple[int, ...]], sizes: tuple[int, ...]) -> list[Case]:
    """Every combination that exists, each with a seed of its own."""
    found = []
    for name, counts in problems.items():
        for objectives, variables in product(counts, sizes):
            with suppress(AdvisorError):  # LSMOP needs more variables for ten objectives
                get(name, variables, objectives)
                found.append(Case(name, variables, objectives, variables + objectives))
    return found


def shifted(name: str, variables: int, objectives: int, seed: int) -> Benchmark:
    """The optimum of each distance variable moves at random; then all are shuffled and half reflected.

    An optimum that is one value goes to between 10% and 90% of the range, and the two sides stretch to
    fit. One that depends on the position variables goes to a random place in a box twice as wide.
    The random numbers are unrelated to those of a solver with the same seed.
    """
    plain = get(name, variables, objectives)
    rng = np.random.default_rng([seed, variables, objectives, *name.encode()])
    positions = max(4, 2 * (objectives - 1)) if plain.suite == "wfg" else objectives - 1
    shift = rng.uniform(0.1, 0.9, variables - positions)
    order, reflected = rng.permutation(variables), rng.random(variables) < 0.5
    optimum = OPTIMA.get(name, OPTIMA.get(plain.suite))

    def evaluate(X: Array) -> tuple[Array, Array]:
        U = np.where(reflected, 1 - X[:, order], X[:, order])
        offset = U[:, positions:] - shift
        if optimum is None:
            U[:, positions:] += offset
        elif optimum == 0:
            U[:, positions:] = np.abs(offset)
        else:
            U[:, positions:] = optimum + offset * np.where(
                offset < 0, optimum / shift, (1 - optimum) / (1 - shift)
            )
        return plain.evaluate(plain.lower + U * (plain.upper - plain.lower))

    return replace(plain, lower=np.zeros(variables), upper=np.ones(variables), evaluate=evaluate)
