"""The 37 random-walk features of Alsouly, Kirley and Muñoz (2022), in the form of docs/features.md."""

import numpy as np

from advisor.core.points import Array
from advisor.featurizers.landscape import Landscape, volume
from advisor.featurizers.statistics import autocorrelation, ratio


def walk_features(walk: Landscape, size: int) -> dict[str, float]:
    """The mean and the autocorrelation of each series along neighbourhoods of `size` rows, centre first."""
    steps = len(walk.v) // size
    X, F, v = (part.reshape(steps, size, -1) for part in walk)
    hoods = [walk.take(slice(step * size, (step + 1) * size)) for step in range(steps)]
    c = np.array([hood.constrained_fronts() for hood in hoods])
    best = c == 1

    series = {"dist_x": _mean_distance(X)}
    for stem, Y in (("dist_f", F), ("dist_c", v), ("dist_f_c", np.concatenate([F, v], axis=2))):
        series[stem] = _mean_distance(Y)
        series[f"{stem}_dist_x"] = ratio(series[stem], series["dist_x"])
    v = v[:, :, 0]
    series |= {
        "ncv": v[:, 0],
        "nncv": v.mean(axis=1),
        "bncv": v.min(axis=1),  # the first constrained front is the least violating
        "sup": (c[:, 1:] < c[:, :1]).mean(axis=1),
        "inf": (c[:, 1:] > c[:, :1]).mean(axis=1),
        "inc": (c[:, 1:] == c[:, :1]).mean(axis=1),
        "lnd": best[:, 1:].mean(axis=1),
        "nfronts": c.max(axis=1).astype(float),
        "nuhv": np.array([volume(objectives) for objectives in F]),
        "bhv": np.array([volume(objectives[rows]) for objectives, rows in zip(F, best, strict=True)]),
    }
    series["nhv"] = series["bhv"] * (series["bncv"] == 0)

    found = {"rfbx_rws": np.diff(v[:, 0] == 0).mean()}
    for stem, values in series.items():
        found |= {f"{stem}_avg_rws": values.mean(), f"{stem}_r1_rws": autocorrelation(values)}
    return found


def _mean_distance(Y: Array) -> Array:
    """For each neighbourhood of Y (steps, size, columns), the mean over all ordered pairs of its rows."""
    size = Y.shape[1]
    pairs = [np.linalg.norm(Y[:, :row] - Y[:, row, None], axis=2).sum(axis=1) for row in range(size)]
    return 2 * np.sum(pairs, axis=0) / size**2
