"""The 43 global features of Alsouly, Kirley and Muñoz (2022), in the form that docs/features.md defines."""

import numpy as np

from advisor.core.points import Array, Mask
from advisor.core.rbf import squared_distances
from advisor.featurizers.landscape import Landscape, fronts, volume
from advisor.featurizers.statistics import linear_fit, moment, ratio, spearman, thinned

MOST_PAIRED = 500  # front points between which all distances are taken


def sample_features(sample: Landscape) -> dict[str, float]:
    u = fronts(sample.F).astype(float)
    best = sample.constrained_fronts() == 1
    return (
        _objective_landscape(sample, u)
        | _violation_landscape(sample)
        | _linear_trends(sample, u)
        | _correlations(sample, u, best)
        | _ideal_zones(sample, u)
        | _front_shift(sample, u == 1, best)
        | _front_extent(sample.take(best))
    )


def _objective_landscape(sample: Landscape, u: Array) -> dict[str, float]:
    found = {"upo_n": (u == 1).mean(), "mean_f": u.mean(), "std_f": u.std(ddof=1), "max_f": u.max()}
    for stem, order in (("skew", 3), ("kurt", 4)):
        each = moment(sample.F, order)
        found |= {f"{stem}_avg": each.mean(), f"{stem}_min": each.min(), f"{stem}_max": each.max()}
        found |= {f"{stem}_rnge": np.ptp(each), f"{stem}_f": moment(u, order)}
    return found


def _violation_landscape(sample: Landscape) -> dict[str, float]:
    return {
        "min_cv": sample.v.min(),
        "skew_cv": float(moment(sample.v, 3)),
        "kurt_cv": float(moment(sample.v, 4)),
        "fsr": (sample.v == 0).mean(),
    }


def _linear_trends(sample: Landscape, u: Array) -> dict[str, float]:
    count, size = sample.X.shape
    if not 0 < size < count - 1:
        return {}
    fit, slopes = linear_fit(sample.X, np.column_stack([u, sample.v]))
    spread = np.ptp(np.abs(slopes), axis=0)
    return {"f_mdl_r2": fit[0], "cv_mdl_r2": fit[1], "f_range_coeff": spread[0], "cv_range_coeff": spread[1]}


def _correlations(sample: Landscape, u: Array, best: Mask) -> dict[str, float]:
    # Rounding keeps equal distances, as between whole numbers, tied in any order of the variables.
    distance = np.sqrt(squared_distances(sample.X, sample.X[best]).min(axis=1).round(9))
    R = spearman(np.column_stack([sample.v, u, distance, sample.F]))
    found = {"corr_cf": R[0, 1], "dist_c_corr": R[0, 2]}
    found |= {"corr_cobj_min": R[0, 3:].min(), "corr_cobj_max": R[0, 3:].max()}
    pairs = R[3:, 3:][np.triu_indices(sample.F.shape[1], 1)]
    return found | ({"corr_obj": pairs.mean()} if len(pairs) else {})


def _ideal_zones(sample: Landscape, u: Array) -> dict[str, float]:
    """The share of designs in the lowest quarter of both the violation's range and another's."""
    Y = np.column_stack([sample.v, u, sample.F])
    low = Y - Y.min(axis=0) <= (0.25 + 1e-12) * np.ptp(Y, axis=0)
    share = (low[:, :1] & low).mean(axis=0)
    return {"piz_f": share[1], "piz_ob_min": share[2:].min(), "piz_ob_max": share[2:].max()}


def _front_shift(sample: Landscape, unconstrained: Mask, best: Mask) -> dict[str, float]:
    """How the constraints move the sample's front."""
    U, P = sample.F[unconstrained], sample.F[best]
    hv, uhv = volume(P), volume(U)
    gaps = [np.linalg.norm(U - point, axis=1).min() for point in sample.F[best & ~unconstrained]]
    # Only its equal can cover an undominated point, so comparing rows as bytes is enough.
    reached = {point.tobytes() for point in P}
    return {
        "po_n": best.mean(),
        "cpo_upo_n": len(P) / len(U),
        "hv": hv,
        "uhv": uhv,
        "hv_uhv_n": float(ratio(hv, uhv)),
        "GD_cpo_upo": sum(gaps) / len(P),
        "cover_cpo_upo": sum(point.tobytes() in reached for point in U) / len(U),
    }


def _front_extent(best: Landscape) -> dict[str, float]:
    front = best.take(fronts(best.F) == 1)
    front = front.take(thinned(len(front.v), MOST_PAIRED))
    found: dict[str, float] = {}
    for stem, Y in (("ps", front.X), ("pf", front.F)):
        centred = Y - np.median(Y, axis=0)
        D = np.sqrt(squared_distances(centred, centred))
        np.fill_diagonal(D, 0.0)
        lower, upper = np.quantile(D, [0.25, 0.75], axis=0, method="hazen")
        found |= {f"{stem}_dist_max": D.max(), f"{stem}_dist_mean": D.mean()}
        found[f"{stem}_dist_iqr_mean"] = (upper - lower).mean()
    return found
