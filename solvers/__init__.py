"""The portfolio. A solver is made as `SOLVERS[name](task, **options)`; nothing compiles until it runs."""

from advisor.core.solver import Algorithm
from advisor.solvers.nsga2 import Nsga2
from advisor.solvers.nsga3 import Nsga3

SOLVERS: dict[str, type[Algorithm]] = {
    "nsga2": Nsga2,
    "nsga3": Nsga3,
}
