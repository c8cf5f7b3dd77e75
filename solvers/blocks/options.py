"""Solver options that state their own limits."""

from collections.abc import Mapping
from dataclasses import field, fields, is_dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from advisor.core.errors import AdvisorError


def number(default: float | None, low: float, high: float = inf, *, whole: bool = False) -> Any:
    """An option between `low` and `high`. A default of None leaves the value to the solver."""

    def allows(value: object) -> bool:
        if value is None or isinstance(value, bool):
            return value is None and default is None
        return isinstance(value, Integral if whole else Real) and low <= value <= high  # type: ignore[operator]

    limits = f"of at least {low:g}" if high == inf else f"from {low:g} to {high:,g}"
    expected = f"a {'whole ' if whole else ''}number {limits}"
    return field(default=default, metadata={"allows": allows, "expected": expected})


def one_of(*choices: str) -> Any:
    """An option among `choices`; the first is the default."""
    expected = " or ".join(map(repr, choices))
    return field(default=choices[0], metadata={"allows": choices.__contains__, "expected": expected})


def check(solver: Any, given: Mapping[str, Any] | None = None) -> None:
    """Refuse a solver's option that is out of its limits, or one `given` for a solver's class."""
    values = vars(solver) if given is None else given
    for option in fields(solver) if is_dataclass(solver) else ():
        allows = option.metadata.get("allows")
        if allows and option.name in values and not allows(values[option.name]):
            expected, value = option.metadata["expected"], values[option.name]
            raise AdvisorError(f"The solver option {option.name} must be {expected}, not {value!r}.")
