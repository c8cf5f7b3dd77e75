"""Constraints: comparisons of two formulas."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from advisor.core.formulas import Formula, Term, Values
from advisor.core.points import Array

STRICT = 1e-12  # the violation of `a < b` where a equals b


@dataclass(frozen=True)
class Constraint:
    """`smaller <= larger`, `smaller < larger` or, for an equality, `smaller == larger`."""

    name: str
    formula: Formula
    smaller: Term
    larger: Term
    equality: bool
    strict: bool

    def excess(self, values: Values) -> Any:
        """By how much an inequality is broken (negative where it holds), or an equality's residual."""
        excess = self.smaller(values) - self.larger(values)
        return np.where(excess == 0, STRICT, excess) if self.strict else excess


def parse_constraint(name: str | None, text: str, labels: Mapping[str, Any]) -> list[Constraint]:
    """One constraint for each comparison: two for `1 <= ratio <= 3`."""
    formula = Formula(text, labels)
    tree = formula.tree
    if not isinstance(tree, ast.Compare) or any(isinstance(sign, ast.NotEq) for sign in tree.ops):
        raise formula.error("is not a constraint: it needs <=, >= or == between two sides")
    if not formula.names:
        raise formula.error("is a constraint on no variable or output")
    sides = [formula.compile(side) for side in (tree.left, *tree.comparators)]
    constraints = []
    for i, sign in enumerate(tree.ops):
        left, right = sides[i : i + 2]
        smaller, larger = (right, left) if isinstance(sign, ast.Gt | ast.GtE) else (left, right)
        title = (name or formula.text) + (f" (part {i + 1})" if len(tree.ops) > 1 else "")
        strict = isinstance(sign, ast.Lt | ast.Gt)
        constraints.append(Constraint(title, formula, smaller, larger, isinstance(sign, ast.Eq), strict))
    return constraints


def excesses(constraints: Sequence[Constraint], values: Values, count: int) -> Array:
    """One column for each constraint."""
    table = np.empty((count, len(constraints)))
    with np.errstate(all="ignore"):
        for j, constraint in enumerate(constraints):
            table[:, j] = constraint.excess(values)
    return table


def violations(constraints: Sequence[Constraint], excess: Array, tolerance: float) -> Array:
    """`excess` with equalities folded: each column is <= 0 where its constraint is met."""
    return np.where([c.equality for c in constraints], np.abs(excess) - tolerance, excess)
