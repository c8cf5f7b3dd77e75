"""The solver for costly evaluations. See docs/surrogate.md."""

from advisor.solvers.surrogate.solver import Surrogate

__all__ = ["Surrogate"]
