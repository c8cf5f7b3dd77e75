import subprocess
import sys

import moocore
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

from advisor.core.indicators import estimated_volume, hypervolume
from advisor.core.points import Points
from advisor.core.space import Space
from advisor.featurizers import MEANINGS, UNINFORMATIVE, features, sampling, statistics
from advisor.featurizers import sample as sample_module
from advisor.featurizers.landscape import Landscape, fronts
from advisor.featurizers.walks import walk_features
from advisor.problems import get


def evaluated(benchmark, X):
    return Points(X, *benchmark.evaluate(benchmark.lower + X * (benchmark.upper - benchmark.lower)))


def probe(benchmark, budget=10_000, seed=0):
    rng, space = np.random.default_rng(seed), Space.cube(len(benchmark.lower))
    sample = space.sample(sampling.probe_size(space.size, budget), rng)
    return evaluated(benchmark, sample), evaluated(benchmark, sampling.walk(space, budget, rng)), space


def without_walk(X, F, G):
    points = Points(X, F, G)
    return features(points, points.take(slice(0)), Space.cube(X.shape[1]))


@given(st.integers(1, 5000), st.integers(120, 10**6))
def test_the_probe_takes_a_tenth_at_most(variables, budget):
    walk = sampling.walk(Space.cube(variables), budget, np.random.default_rng(0))
    assert sampling.probe_size(variables, budget) + len(walk) <= budget / 10
    assert len(walk) % sampling.neighbourhood_size(variables) == 0


def test_the_walk_is_unbiased_and_takes_small_steps():
    walks = np.array([sampling.walk(Space.cube(5), 10**5, np.random.default_rng(seed)) for seed in range(50)])
    assert walks.min() >= 0 and walks.max() <= 1
    assert walks.mean() == pytest.approx(0.5, abs=0.02)
    assert np.abs(np.diff(walks[:, ::11], axis=1)).max() <= 0.2
    assert not len(sampling.walk(Space.cube(5), 2000, np.random.default_rng(0)))


def test_a_full_probe_gives_every_feature_a_meaning():
    found = features(*probe(get("mw3", 5)))
    assert found.keys() == MEANINGS.keys() > UNINFORMATIVE
    assert sum(name.endswith("_rws") for name in found) == 37


@pytest.mark.parametrize("name", ["mw3", "mw10", "mw11", "ctp2", "lircmop1", "c2dtlz2", "zdt1", "design"])
def test_units_and_variable_order_change_nothing(name):
    sample, walk, space = probe(get(name, 5, 7 if name == "design" else None))
    rng = np.random.default_rng(1)
    order = rng.permutation(5)
    f_unit, g_unit = (10 ** rng.uniform(-9, 9, part.shape[1]) for part in sample[1:])
    changed = [Points(X[:, order], (F + 3 * sample.F[0]) * f_unit, G * g_unit) for X, F, G in (sample, walk)]
    assert features(*changed, space) == pytest.approx(features(sample, walk, space), rel=1e-5, abs=1e-6)


@given(st.data())
def test_any_table_gives_finite_values(data):
    rows, variables = data.draw(st.sampled_from([0, 1, 2, 3, 7, 40])), data.draw(st.sampled_from([1, 3, 250]))
    objectives, constraints = data.draw(st.sampled_from([1, 2, 3, 50])), data.draw(st.integers(0, 2))
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    values = data.draw(
        st.sampled_from([[1.0], [-1.0], [0, 1], [-1e200, 0, 1e-200, 1, 1e200], np.arange(-50, 50)])
    )

    def points(count):
        Y = rng.choice(values, (count, objectives + constraints)).astype(float)
        Y[rng.random(count) < data.draw(st.sampled_from([0, 0.05, 1]))] = np.nan
        return Points(rng.choice([0.25, 0.75], (count, variables)), Y[:, :objectives], Y[:, objectives:])

    found = features(points(rows), points(data.draw(st.sampled_from([0, 60]))), Space.cube(variables))
    assert np.isfinite(list(found.values())).all() and found.keys() <= MEANINGS.keys()
    assert ("failed_share" in found) == (rows > 0)


def test_degenerate_landscapes_have_their_defined_values():
    X = np.random.default_rng(0).random((50, 2))
    F = np.column_stack([X[:, 0], 1 - X[:, 0] + X[:, 1]])
    free = without_walk(X, F, np.zeros((50, 0)))
    assert [free[name] for name in ("fsr", "cpo_upo_n", "hv_uhv_n", "cover_cpo_upo")] == [1, 1, 1, 1]
    assert [free[name] for name in ("skew_cv", "cv_mdl_r2", "corr_cf", "GD_cpo_upo")] == [0, 0, 0, 0]
    assert "model_rank_g_avg" not in free and "rfbx_rws" not in free
    blocked = without_walk(X, F, 1 + X[:, :1])
    assert (blocked["fsr"], blocked["po_n"], blocked["ps_dist_max"]) == (0, 1 / 50, 0)
    assert blocked["cv_mdl_r2"] == pytest.approx(1) and blocked["corr_cobj_max"] == pytest.approx(1)
    flat = without_walk(X, np.ones((50, 2)), np.zeros((50, 0)))
    assert (flat["upo_n"], flat["max_f"], flat["skew_avg"], flat["pf_dist_max"]) == (1, 1, 0, 0)


def test_failures_are_counted_and_their_neighbourhoods_left_out():
    sample, walk, space = probe(get("mw3", 5))
    expected = features(sample, walk.take(slice(11, None)), space)
    walk.F[3] = walk.G[3] = np.nan
    assert features(sample, walk, space) == expected | {"failed_share": pytest.approx(1 / (250 + walk.size))}


def test_a_long_table_is_thinned_but_its_feasible_share_is_exact():
    X = np.random.default_rng(0).random((100_000, 3))
    found = without_walk(X, X[:, :2], X[:, 2:] - 1e-4)
    assert found["fsr"] == (X[:, 2] <= 1e-4).mean() > 0
    assert found["max_f"] < 100


def test_the_surrogate_features_tell_smooth_from_rugged():
    smooth, rugged = (features(*probe(get(name, 5), 600)) for name in ("c2dtlz2", "c1dtlz3"))
    assert smooth["model_rank_f_worst"] > 0.95 > rugged["model_rank_f_worst"]
    assert smooth["model_error_f_avg"] < rugged["model_error_f_avg"] - 0.3


def test_the_redundancy_profile_sees_repeated_objectives():
    X = np.random.default_rng(0).random((60, 2))
    found = without_walk(X, np.column_stack([X[:, 0], 5 * X[:, 0], X[:, 0] + 1, -X[:, 0]]), np.zeros((60, 0)))
    for method in ("lpca", "nlpca"):
        profile = [found[f"{method}_{name}"] for name in ("kept", "first", "components", "error")]
        assert profile == pytest.approx([0.5, 1, 1, 0])


def test_statistics_equal_scipy():
    Y = np.random.default_rng(0).integers(0, 9, (40, 3)).astype(float)
    np.testing.assert_allclose(statistics.spearman(Y), stats.spearmanr(Y).statistic)
    np.testing.assert_allclose(statistics.moment(Y, 3), stats.skew(Y))
    np.testing.assert_allclose(statistics.moment(Y, 4), stats.kurtosis(Y, fisher=False))


def test_hypervolume_is_estimated_for_many_objectives():
    Z = get("dtlz2", objectives=6).front(60) / 1.1
    assert estimated_volume(Z, 2048) == pytest.approx(moocore.hypervolume(Z, ref=np.ones(6)), rel=0.03)
    assert hypervolume(np.full((1, 50), 0.11), np.zeros(50), np.ones(50)) == pytest.approx(0.9**50)


def test_features_load_no_heavy_library():
    script = """
import sys, numpy as np
from advisor.core.points import Points
from advisor.core.space import Space
from advisor.featurizers import features
points = Points(*np.random.default_rng(0).random((3, 30, 3)))
assert len(features(points, points, Space.cube(3))) > 80
assert not {"scipy.stats", "numba", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def significant_pearson(Y):
    R = statistics.pearson(Y)
    critical = stats.t.ppf(0.975, len(Y) - 2)
    return np.where(np.abs(R) > critical / np.sqrt(len(Y) - 2 + critical**2), R, 0.0)


def published_features(benchmark, rng):
    """Our featurizers on the authors' one-sided walk and raw values, with our changes to formulas undone."""
    variables = len(benchmark.lower)
    size = 2 * variables + 1
    centres = [rng.random(variables)]
    for step in rng.uniform(0, 0.2, (1000 * variables // size - 1, variables)):
        centres.append(np.where(centres[-1] + step > 1, centres[-1] - step, centres[-1] + step))
    X, F, G = evaluated(benchmark, sampling.neighbourhoods(np.array(centres), size, rng))
    raw = Landscape(X, F, np.linalg.norm(np.maximum(G, 0), axis=1))
    found = sample_module.sample_features(raw) | walk_features(raw, size)

    for name in ("piz_f", "piz_ob_min", "piz_ob_max"):
        found[name] /= benchmark.objectives
    for kind in ("avg_rws", "r1_rws"):
        found[f"sup_{kind}"], found[f"inf_{kind}"] = found[f"inf_{kind}"], found[f"sup_{kind}"]
    found["rfbx_rws"] *= 1 - 1 / len(centres)
    gaps = cdist(F[raw.constrained_fronts() == 1], F[fronts(F) == 1]).min(axis=1)
    found["GD_cpo_upo"] = np.linalg.norm(gaps) / len(gaps)
    slopes = statistics.linear_fit(X, np.column_stack([fronts(F), raw.v]))[1]
    found["f_range_coeff"], found["cv_range_coeff"] = np.ptp(slopes, axis=0)
    return found


def test_the_published_form_matches_the_authors_table(reference_data, monkeypatch):
    monkeypatch.setattr(sample_module, "spearman", significant_pearson)
    table = pd.read_csv(reference_data / "matilda" / "CMOP_M2_features.csv")
    table.columns = table.columns.str.removeprefix("feature_").str.removeprefix("pop_")
    (row,) = table.query("Instances == 'MW3' and D == 5").to_dict("records")
    runs = pd.DataFrame(
        [published_features(get("mw3", 5), np.random.default_rng(seed)) for seed in range(30)]
    )
    assert runs.shape == (30, 80)
    gaps = (runs.mean() - pd.Series(row)[runs.columns]).abs()
    assert gaps[gaps > 4 * runs.std() * np.sqrt(2 / 30) + 1e-12].to_dict() == {}
