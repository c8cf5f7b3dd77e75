"""Moves one design to the model's front by sequential quadratic programming."""

import numpy as np
from scipy.optimize import minimize

from advisor.core.points import Array
from advisor.solvers.surrogate.forecast import Forecast
from advisor.solvers.surrogate.warps import steepness, unbent

TIE_BREAK = 1e-3
DIFFERENCE = 1e-6
INSIDE = 1e-4  # of the usual slack of a constraint on inputs


def polished(forecast: Forecast, x: Array, direction: Array) -> Array:
    """Lowers the standardised objectives along `direction`; one whose entry is 0 is free to rise.

    The unknowns are the real variables, on their learnt scales, and how far the objectives move.
    """
    process, real, aims, limits = forecast.process, forecast.real, forecast.aims, forecast.limits
    if not real.size:
        return x
    bends = forecast.bends[real]
    start, spread = (moment[:, 0] for moment in process.moments(x[None]))
    bound = forecast.centre[:, 0].copy()
    bound[limits] -= 1.5 * spread[limits]
    bound[aims] = start[aims]
    along, tie = np.zeros((2, len(start)))
    along[aims], tie[aims] = direction / direction.max(), TIE_BREAK
    cost = np.append(np.zeros(real.size), 1 + tie @ along)
    known: dict[bytes, tuple[Array, ...]] = {}
    excess = forecast.task.input_excess

    def design(unknowns: Array) -> Array:
        moved = np.tile(x, (*unknowns.shape[:-1], 1))
        moved[..., real] = unbent(unknowns[..., :-1], bends).clip(0, 1)
        return moved

    def room(unknowns: Array) -> tuple[Array, ...]:
        """How far each output and each constraint on inputs is below its bound, and the slopes of that."""
        if (key := unknowns.tobytes()) not in known:
            Z, slopes = process.linearised(design(unknowns)[None])
            slopes = slopes[:, 0, real] / steepness(unknowns[:-1], bends)
            known[key] = bound + along * unknowns[-1] - Z[:, 0], np.column_stack([-slopes, along])
            if excess is not None:
                steps = np.where(unknowns > 0.5, -DIFFERENCE, DIFFERENCE)
                slack = -excess(design(np.vstack([unknowns, unknowns + np.diag(steps)]))) - INSIDE
                parts = zip(known[key], (slack[0], (slack[1:] - slack[0]).T / steps), strict=True)
                known[key] = tuple(map(np.concatenate, parts))
        return known[key]

    first = np.append(forecast.straightened(x)[real].clip(0, 1), 0.0)
    outputs = len(start)
    kinds: dict[str, object] = {"ineq": np.r_[np.flatnonzero(along), limits, outputs : len(room(first)[0])]}
    if forecast.has_balances:
        kinds["eq"] = forecast.balances
    found = minimize(
        lambda unknowns: cost @ unknowns - tie @ room(unknowns)[0][:outputs],
        first,
        jac=lambda unknowns: cost - tie @ room(unknowns)[1][:outputs],
        method="SLSQP",
        bounds=[(0, 1)] * real.size + [(-20, 20)],
        constraints=[
            {"type": kind, "fun": lambda v, k=rows: room(v)[0][k], "jac": lambda v, k=rows: room(v)[1][k]}
            for kind, rows in kinds.items()
        ],
        options={"maxiter": 20, "ftol": 1e-5},
    )
    return design(found.x) if np.isfinite(found.x).all() else x
