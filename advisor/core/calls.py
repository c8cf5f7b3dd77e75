"""One call of the user's function, in each of the forms that it can take."""

import ast
import hashlib
import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from advisor.core.box import Box
from advisor.core.errors import AdvisorError
from advisor.core.points import Array

REASON_CHARACTERS = 2_000
_SLIPS = (NameError, ImportError, SyntaxError)


class Outcome(NamedTuple):
    """What one call gave: `values` is (designs, names).

    `mistake` marks an error that points at the problem's definition rather than at the design.
    """

    names: tuple[str, ...]
    values: Array
    error: str = ""
    mistake: bool = False
    folder: str = ""
    seconds: float = 0.0

    @classmethod
    def failed(cls, count: int, error: str, mistake: bool = False) -> Outcome:
        return cls((), np.empty((count, 0)), error[:REASON_CHARACTERS], mistake)


class BadReturn(Exception):
    """The function returned something other than its outputs."""


class Caller:
    """Evaluates designs. It is pickled to reach a worker."""

    vectorized = False
    retries = 0

    def __call__(self, designs: Array, folder: Path | None = None) -> Outcome:
        """Whatever goes wrong in the user's code is an outcome; only Ctrl-C gets through."""
        start = perf_counter()
        try:
            names, values = self.outputs(designs)
        except BadReturn as error:
            outcome = Outcome.failed(len(designs), str(error), mistake=True)
        except (Exception, SystemExit) as error:
            outcome = Outcome.failed(len(designs), describe(error), isinstance(error, _SLIPS))
        else:
            return Outcome(names, values, "", False, "", perf_counter() - start)
        return outcome._replace(seconds=perf_counter() - start)

    def outputs(self, designs: Array) -> tuple[tuple[str, ...], Array]:
        raise NotImplementedError

    def identity(self) -> str:
        """Changes when the function does, so that a journal is never continued with another."""
        raise NotImplementedError


@dataclass
class KeywordCaller(Caller):
    """Keyword arguments in, a dict of named numbers out; with `vectorized`, arrays of them."""

    function: Callable[..., Any]
    box: Box
    vectorized: bool = False

    def __post_init__(self) -> None:
        try:
            signature = inspect.signature(self.function)
        except ValueError:  # compiled functions may have none
            return
        try:
            signature.bind(**self.box.variables)
        except TypeError as error:
            names = ", ".join(list(self.box.variables)[:8])
            raise AdvisorError(
                f"The function must take the variables ({names}) as keyword arguments, but: {error}."
            ) from None

    def outputs(self, designs: Array) -> tuple[tuple[str, ...], Array]:
        arguments = self.box.columns(designs.copy()) if self.vectorized else self.box.arguments(designs[0])
        return named_numbers(self.function(**arguments), len(designs))

    def identity(self) -> str:
        return source_digest(self.function)


@dataclass
class ArrayCaller(Caller):
    """`function(X)` gives F or (F, G). The last `equalities` columns of G are named h1, h2, ..."""

    function: Callable[[Array], Any]
    equalities: int
    vectorized: bool = True

    def outputs(self, designs: Array) -> tuple[tuple[str, ...], Array]:
        returned = self.function(designs.copy())
        parts = returned if isinstance(returned, tuple) else (returned,)
        if len(parts) not in (1, 2):
            raise BadReturn(f"the function returned {len(parts)} arrays instead of F or (F, G)")
        F = _matrix(parts[0], "F", len(designs))
        if len(parts) == 1 or parts[1] is None or not np.size(parts[1]):
            return array_names(F.shape[1], 0, 0), F.copy()  # the function may reuse its array
        G = _matrix(parts[1], "G", len(designs))
        return array_names(F.shape[1], G.shape[1], self.equalities), np.concatenate((F, G), axis=1)

    def identity(self) -> str:
        return source_digest(self.function)


class NoCaller(Caller):
    """Stands in where formulas give every output."""

    vectorized = True

    def outputs(self, designs: Array) -> tuple[tuple[str, ...], Array]:
        return (), np.empty((len(designs), 0))

    def identity(self) -> str:
        return ""


@lru_cache
def array_names(objectives: int, constraints: int, equalities: int) -> tuple[str, ...]:
    counts = {"f": objectives, "g": constraints - equalities, "h": equalities}
    return tuple(f"{letter}{i + 1}" for letter, count in counts.items() for i in range(count))


def named_numbers(returned: Any, count: int) -> tuple[tuple[str, ...], Array]:
    """The entries of a dict that hold one number for each design. None counts as NaN."""
    if returned is None:
        raise ValueError("the function returned None")
    if not (isinstance(returned, Mapping) or hasattr(returned, "items")):
        raise BadReturn(f"the function returned a {type(returned).__name__}, not a dict of named numbers")
    columns = {}
    for name, value in returned.items():
        if count == 1 and isinstance(value, float):
            columns[str(name)] = [value]
        elif not np.iscomplexobj(value):
            try:
                columns[str(name)] = np.broadcast_to(np.asarray(value, dtype=float).ravel(), count).tolist()
            except TypeError, ValueError, OverflowError:
                continue  # text, or a whole curve; the ledger names it if the problem needs it
        else:  # a negative number to a fractional power, in plain Python
            columns[str(name)] = [np.nan] * count
    return tuple(columns), np.array(list(columns.values())).reshape(len(columns), count).T


def _matrix(returned: Any, name: str, count: int) -> Array:
    try:
        matrix = np.asarray(returned, dtype=float)
    except TypeError, ValueError:
        raise BadReturn(f"the function's {name} is not an array of numbers") from None
    if matrix.ndim == 1 and (count == 1 or len(matrix) == count):
        return matrix.reshape(count, -1)
    if matrix.ndim != 2 or len(matrix) != count:
        raise BadReturn(
            f"the function's {name} has shape {matrix.shape} for {count} design(s), not a row each"
        )
    return matrix


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def source_digest(function: Any) -> str:
    """A digest of the code of a function, class or object, blind to comments and layout."""
    while isinstance(function, partial):
        function = function.func
    if not (inspect.isroutine(function) or inspect.isclass(function) or inspect.ismodule(function)):
        function = type(function)
    try:
        code = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
    except OSError, TypeError, SyntaxError:  # typed at a prompt, compiled, or a lambda within a line
        compiled = getattr(function, "__code__", None)
        constants = [c for c in compiled.co_consts if isinstance(c, int | float | str)] if compiled else []
        code = repr((function.__name__, compiled and (compiled.co_code, compiled.co_names), constants))
    return hashlib.sha256(code.encode()).hexdigest()
