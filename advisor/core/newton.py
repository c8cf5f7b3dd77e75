"""Newton steps that move many designs at once onto constraints, inside the unit cube."""

import numpy as np

from advisor.core.points import Array

DAMPING = 1e-10


def shortest_step(X: Array, slopes: Array, residuals: Array) -> Array:
    """The shortest move of each row of X that zeroes its linearised residuals, as far as the bounds allow.

    `slopes` is (designs, constraints, axes). A constraint whose slopes are all zero is ignored.
    """
    step = np.zeros_like(X)
    for _ in range(3):  # an axis that reaches a bound stays there, and the others make up for it
        length = np.linalg.norm(slopes, axis=2)
        length[length == 0] = np.inf
        unit = slopes / length[:, :, None]
        gram = unit @ unit.transpose(0, 2, 1) + DAMPING * np.eye(unit.shape[1])
        wanted = -(np.linalg.solve(gram, (residuals / length)[:, :, None]) * unit).sum(axis=1)
        move = np.clip(wanted, -(X + step), 1 - (X + step))
        step += move
        if (move == wanted).all():
            break
        residuals = residuals + (slopes * move[:, None, :]).sum(axis=2)
        slopes = slopes * (move == wanted)[:, None, :]
    return step
