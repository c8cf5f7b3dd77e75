"""Benchmark problems by name.

    >>> get("lircmop7", variables=10).constraints
    3

To add one, write a function that returns a `Benchmark` and list it in `PROBLEMS`.
"""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

from advisor.core.errors import AdvisorError, did_you_mean
from advisor.problems.benchmark import Benchmark
from advisor.problems.cf import cf
from advisor.problems.design import design
from advisor.problems.dtlz5im import dtlz5im
from advisor.problems.engineering import DESIGNS
from advisor.problems.from_pymoo import classic, ctp, dascmop, dtlz, mw, wfg, zdt
from advisor.problems.lircmop import lircmop
from advisor.problems.lsmop import lsmop
from advisor.problems.surfaces import bbob, surface

__all__ = ["PROBLEMS", "Benchmark", "get"]

PROBLEMS: dict[str, Callable[..., Benchmark]] = {
    **{f"cf{i}": partial(cf, i) for i in range(1, 11)},
    **{f"lircmop{i}": partial(lircmop, i) for i in range(1, 15)},
    **{f"lsmop{i}": partial(lsmop, "lsmop", i) for i in range(1, 10)},
    **{f"glsmop{i}": partial(lsmop, "glsmop", i) for i in range(1, 10)},
    **{f"shifted-lsmop{i}": partial(lsmop, "shifted-lsmop", i) for i in range(1, 10)},
    "dtlz5im": dtlz5im,
    "design": design,
    "surface": surface,
    "bbob": bbob,
    **DESIGNS,
    **{f"mw{i}": partial(mw, i) for i in range(1, 15)},
    **{f"dascmop{i}": partial(dascmop, i) for i in range(1, 10)},
    **{f"zdt{i}": partial(zdt, i) for i in (1, 2, 3, 4, 6)},
    **{f"dtlz{i}": partial(dtlz, "", i) for i in range(1, 8)},
    **{f"c{c}dtlz{i}": partial(dtlz, f"c{c}", i) for c, i in ((1, 1), (1, 3), (2, 2), (3, 1), (3, 4))},
    **{f"dc{c}dtlz{i}": partial(dtlz, f"dc{c}", i) for c in (1, 2, 3) for i in (1, 3)},
    **{f"wfg{i}": partial(wfg, i) for i in range(1, 10)},
    **{f"ctp{i}": partial(ctp, i) for i in range(1, 9)},
    **{name: partial(classic, name) for name in ("bnh", "srn", "tnk", "osy")},
}


def get(name: str, variables: int | None = None, objectives: int | None = None, **options: Any) -> Benchmark:
    """The named problem; a size that is left out takes the problem's usual value."""
    if name not in PROBLEMS:
        raise AdvisorError(f"There is no benchmark problem {name!r}{did_you_mean(name, PROBLEMS)}.")
    accepted = signature(PROBLEMS[name]).parameters
    for option in options.keys() - accepted:
        raise AdvisorError(f"{name} has no option {option!r}{did_you_mean(option, accepted)}.")
    if objectives is not None and objectives < 2:
        raise AdvisorError(f"{name} needs at least 2 objectives, not {objectives}.")
    sizes = {"variables": variables, "objectives": objectives}
    benchmark = PROBLEMS[name](
        **{k: v for k, v in sizes.items() if v is not None and k in accepted}, **options
    )
    for key, actual in zip(sizes, (len(benchmark.lower), benchmark.objectives), strict=True):
        if sizes[key] not in (None, actual):
            raise AdvisorError(f"{name} has {actual} {key}, not {sizes[key]}.")
    return benchmark
