"""The kinds of variable that a problem can have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real as Number
from typing import Any

import numpy as np

from advisor.core import limits
from advisor.core.errors import AdvisorError


@dataclass(frozen=True)
class Real:
    """Any number from `low` to `high`. With `log`, each order of magnitude is searched equally."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Integer:
    """A whole number from `low` to `high`, both included."""

    low: int
    high: int


@dataclass(frozen=True)
class Choice:
    """One of the listed values: numbers, which are searched in order of size, or labels."""

    values: Sequence[Any]

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.values))


Variable = Real | Integer | Choice


def is_number(value: Any) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def as_variable(name: str, given: Any) -> Variable:
    """Check a definition. A pair of numbers is a Real, another list a Choice, one value is fixed."""
    if isinstance(given, list | tuple | np.ndarray):
        given = Real(*given) if len(given) == 2 and any(map(is_number, given)) else Choice(list(given))
    elif isinstance(given, str | Number):
        given = Choice([given])
    if isinstance(given, Choice):
        return _checked_choice(name, given.values)
    if not isinstance(given, Real | Integer):
        raise AdvisorError(
            f"Variable {name!r} must be a pair (low, high), a Real, an Integer or a Choice, not {given!r}."
        )
    low, high = given.low, given.high
    if not (is_number(low) and is_number(high) and isfinite(float(high) - float(low))):
        raise AdvisorError(f"The bounds of {name!r} must be finite numbers, not {low!r} and {high!r}.")
    if low > high:
        raise AdvisorError(f"The lower bound of {name!r} ({low}) is above its upper bound ({high}).")
    if isinstance(given, Real):
        if given.log and low <= 0:
            raise AdvisorError(f"Variable {name!r} is on a log scale, so its lower bound must be above 0.")
        return Real(float(low), float(high), bool(given.log))
    if low != int(low) or high != int(high):
        raise AdvisorError(f"The bounds of the integer {name!r} must be whole, not {low} and {high}.")
    limits.check(int(high) - int(low) + 1, limits.INTEGER_VALUES, f"The integer {name!r}", "values")
    return Integer(int(low), int(high))


def _checked_choice(name: str, listed: Any) -> Choice:
    if isinstance(listed, str | Mapping) or not isinstance(listed, Iterable):
        raise AdvisorError(f"The choice {name!r} needs a list of values, not {listed!r}.")
    values = [value.item() if isinstance(value, np.generic) else value for value in listed]
    if not values:
        raise AdvisorError(f"The choice {name!r} has no values.")
    if any(is_number(value) and not isfinite(value) for value in values):
        raise AdvisorError(f"The choice {name!r} lists a number that is not finite.")
    if Choice(values).numeric:
        values.sort()
    elif isinstance(listed, set | frozenset):
        values.sort(key=str)  # the order of a set differs from one process to the next
    if len(set(values if Choice(values).numeric else map(str, values))) < len(values):
        raise AdvisorError(f"The choice {name!r} lists a value twice.")
    return Choice(tuple(values))
