"""Formulas typed by users. They are parsed against an allow-list and never run as code."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from advisor.core import limits
from advisor.core.errors import AdvisorError, did_you_mean

Values = Mapping[str, Any]
Term = Callable[[Values], Any]

FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("sqrt", "cbrt", "exp", "log", "log2", "log10", "hypot")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "atan2")},
    **{name: getattr(np, name) for name in ("sinh", "cosh", "tanh", "radians", "degrees")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "ceil", "pow")},
    **{"ln": np.log, "round": np.rint, "min": np.minimum, "max": np.maximum},
}
_ARITHMETIC: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_UNARY = {ast.USub: np.negative, ast.UAdd: np.positive, ast.Not: lambda value: np.equal(value, 0) * 1.0}
_COMPARISONS: dict[type, Any] = {
    ast.LtE: operator.le,
    ast.GtE: operator.ge,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_KEYWORDS = {"if", "else", "and", "or", "not", "True", "False"}
_SPELLINGS = {"^": "**", "≤": "<=", "≥": ">=", "−": "-", "–": "-", "×": "*"} | dict.fromkeys("\n\r\xa0", " ")
_TOKEN = re.compile(
    r"""(?P<literal>"[^"]*"|'[^']*'|\d+\.?\d*(?:[eE][-+]?\d+)?)|`(?P<quoted>[^`]+)`|(?P<name>[^\W\d]\w*)|.""",
    re.DOTALL,
)


class Formula:
    """An expression over named columns, such as `2 * pi * r^2 if shape == "disc" else 4 * r^2`.

    A name that is not one word goes in backticks. `labels` gives the values of each choice among
    labels: such a name can only be compared with one of them.
    """

    def __init__(self, text: str, labels: Mapping[str, Any]) -> None:
        if not isinstance(text, str):
            raise AdvisorError(f"A formula must be text, such as 'stress <= 200', not {text!r}.")
        self.text = text.strip()
        self.names: dict[str, None] = {}  # in order of appearance
        self._labels = labels
        self._words: list[str] = []
        limits.check(len(text), limits.FORMULA_CHARACTERS, f"The formula {self._short()}", "characters")
        try:
            self.tree = ast.parse(_TOKEN.sub(self._respell, self.text), mode="eval").body
        except RecursionError, MemoryError:
            raise self.error("has too many terms; split it into several formulas") from None
        except (SyntaxError, ValueError) as error:
            lone_equals = re.search(r"(?<![<>=!])=(?!=)", self.text)
            cause = "compare with ==, <= or >=" if lone_equals else error.args[0]
            raise self.error(f"cannot be read ({cause})") from None
        self._term = self.compile(self.tree)

    def __call__(self, values: Values) -> Any:
        return self._term(values)

    @property
    def is_test(self) -> bool:
        return isinstance(self.tree, ast.Compare | ast.BoolOp) or isinstance(
            getattr(self.tree, "op", None), ast.Not
        )

    def error(self, cause: str) -> AdvisorError:
        return AdvisorError(f"The formula {self._short()} {cause}.")

    def _short(self) -> str:
        return repr(self.text if len(self.text) <= 60 else self.text[:57] + "...")

    def _respell(self, token: re.Match[str]) -> str:
        """Number the names, so that `yield` and `mass [kg]` parse like any other."""
        word = token["quoted"] or token["name"]
        if word is None or token["name"] in _KEYWORDS:
            return _SPELLINGS.get(token[0], token[0])
        self._words.append(word)
        return f"w{len(self._words) - 1} "

    def _word(self, node: ast.expr) -> str | None:
        return self._words[int(node.id[1:])] if isinstance(node, ast.Name) else None

    def compile(self, node: ast.expr, depth: int = 0) -> Term:
        """Turn a part of the tree into a function of the columns; every value in it is a float."""
        if depth > limits.FORMULA_NESTING:
            raise self.error(f"is nested deeper than the limit of {limits.FORMULA_NESTING} levels")

        def parts(*nodes: ast.expr) -> list[Term]:
            return [self.compile(child, depth + 1) for child in nodes]

        match node:
            case ast.Constant(value=int() | float() as number):
                constant = np.float64(str(number + 0))  # by way of text, so that 400 digits give inf
                return lambda values: constant
            case ast.Name():
                return self._name(self._word(node) or "")
            case ast.BinOp(op=sign) if type(sign) in _ARITHMETIC:
                steps: list[Any] = []  # a long sum leans left; walking it in a loop keeps it shallow
                while isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
                    steps.append((_ARITHMETIC[type(node.op)], *parts(node.right)))
                    node = node.left
                (first,) = parts(node)
                steps.reverse()
                return lambda values: reduce(
                    lambda x, step: step[0](x, step[1](values)), steps, first(values)
                )
            case ast.UnaryOp(op=sign) if type(sign) in _UNARY:
                return _applied(_UNARY[type(sign)], parts(node.operand))
            case ast.Call(func=ast.Name(), keywords=[]):
                return self._call(self._word(node.func) or "", parts(*node.args))
            case ast.IfExp():
                return _applied(_choose, parts(node.test, node.body, node.orelse))
            case ast.BoolOp():
                join = np.minimum if isinstance(node.op, ast.And) else np.maximum
                return _applied(
                    lambda *x: reduce(join, np.sign(np.abs(np.broadcast_arrays(*x)))), parts(*node.values)
                )
            case ast.Compare() if all(type(sign) in _COMPARISONS for sign in node.ops):
                return self._label_test(node) or _applied(
                    _chain(node.ops), parts(node.left, *node.comparators)
                )
            case ast.Constant(value=str() as label):
                raise self.error(f"has the label {label!r}, which can only be compared with a choice")
        raise self.error("may hold only numbers, names, + - * / ^, comparisons, if-else and functions")

    def _name(self, name: str) -> Term:
        if name in self._labels and not all(isinstance(value, bool) for value in self._labels[name]):
            example = f"{name} == {self._labels[name][0]!r}"
            raise self.error(f"calculates with the label {name!r}; compare it instead, as in {example}")
        self.names[name] = None
        return lambda values: np.asarray(values[name], dtype=float)

    def _call(self, name: str, arguments: list[Term]) -> Term:
        if name not in FUNCTIONS:
            raise self.error(f"calls the unknown function {name!r}{did_you_mean(name, FUNCTIONS)}")
        function = FUNCTIONS[name]
        if name in ("min", "max") and len(arguments) > 1:
            return _applied(lambda *x: reduce(function, x), arguments)
        if len(arguments) != function.nin:
            raise self.error(f"gives {name} {len(arguments)} argument(s) where it takes {function.nin}")
        return _applied(function, arguments)

    def _label_test(self, node: ast.Compare) -> Term | None:
        if len(node.ops) != 1 or not isinstance(node.ops[0], ast.Eq | ast.NotEq):
            return None
        for left, right in ((node.left, node.comparators[0]), (node.comparators[0], node.left)):
            name = self._word(left) or ""
            if name in self._labels and isinstance(right, ast.Constant):
                label, compare = right.value, _COMPARISONS[type(node.ops[0])]
                if label not in self._labels[name]:
                    raise self.error(f"compares {name!r} with {label!r}, which is not one of its values")
                self.names[name] = None
                return lambda values: compare(values[name], label) * 1.0
        return None


def _applied(function: Any, arguments: list[Term]) -> Term:
    return lambda values: function(*(argument(values) for argument in arguments))


def _choose(test: Any, body: Any, other: Any) -> Any:
    return np.where(np.isnan(test), np.nan, np.where(test, body, other))


def _chain(signs: list[ast.cmpop]) -> Callable[..., Any]:
    """1 where every comparison holds, else 0; NaN where a side is NaN."""

    def holds(*sides: Any) -> Any:
        result: Any = np.float64(1.0)
        for sign, left, right in zip(signs, sides, sides[1:], strict=False):
            truth = _COMPARISONS[type(sign)](left, right)
            result = result * np.where(np.isnan(left) | np.isnan(right), np.nan, truth)
        return result

    return holds
