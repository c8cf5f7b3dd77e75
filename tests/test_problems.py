import json

import numpy as np
import pytest

from advisor.core.errors import AdvisorError
from advisor.core.indicators import igd
from advisor.core.points import nondominated
from advisor.problems import PROBLEMS, get
from advisor.problems.lsmop import shift


def uniform(benchmark, count, seed=0):
    X = np.random.default_rng(seed).uniform(benchmark.lower, benchmark.upper, (count, len(benchmark.lower)))
    X[:, list(benchmark.integers)] = X[:, list(benchmark.integers)].round()
    return X


@pytest.mark.parametrize("suite", ["cf", "lircmop", "lsmop", "glsmop", "shifted-lsmop", "dtlz5im"])
def test_values_equal_platemo(reference_data, suite):
    golden = json.loads((reference_data / "golden" / f"{suite.removeprefix('shifted-')}.json").read_text())
    assert golden["cases"]
    for case in golden["cases"]:
        name, X = case["problem"].lower(), np.array(case.get("x") or golden["points"][case["points"]])
        if suite == "shifted-lsmop":
            name, X = f"shifted-{name}", X + shift(case["n"], case["M"])
        options = {"essential": case["I"], "form": "b"} if suite == "dtlz5im" else {}
        F, G = get(name, case["n"], case["M"], **options).evaluate(X)
        np.testing.assert_allclose(F, case["f"], rtol=1e-9, atol=1e-9, err_msg=name)
        np.testing.assert_allclose(G.ravel(), np.ravel(case.get("g", [])), rtol=1e-9, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_problem_keeps_the_contract(name):
    benchmark = get(name)
    X = uniform(benchmark, 500)
    before = X.copy()
    F, G = benchmark.evaluate(X)
    assert F.shape == (500, benchmark.objectives) and G.shape == (500, benchmark.constraints)
    assert np.isfinite(F).all() and not np.isnan(G).any()
    assert (before == X).all()
    np.testing.assert_allclose(benchmark.evaluate(X[:1])[0], F[:1])
    corners = np.where((benchmark.lower + benchmark.upper) / 2 > X, benchmark.lower, benchmark.upper)
    benchmark.evaluate(corners)  # a RuntimeWarning fails the test
    if benchmark.front:
        front = benchmark.front(200)
        assert front.shape[1] == benchmark.objectives and 5 <= len(front) <= 250
        assert nondominated(front).mean() > 0.95
        feasible = F[(G <= 0).all(axis=1)]
        assert not (feasible[:, None] < front - 0.03).all(axis=2).any()


@pytest.mark.parametrize("name", ["mw3", "ctp2", "dascmop7", "c3dtlz4", "dc3dtlz1", "wfg4", "osy"])
def test_values_equal_pymoo(name):
    from pymoo.problems import get_problem

    benchmark = get(name)
    sizes = {"n_var": len(benchmark.lower), "n_obj": 3} if "dtlz" in name or "wfg" in name else {}
    original = get_problem(name, *([8] if "das" in name else []), **sizes)
    X = uniform(benchmark, 20)
    for ours, theirs in zip(
        benchmark.evaluate(X), original.evaluate(X, return_values_of=["F", "G"]), strict=True
    ):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("zdt1", 2),
        ("zdt3", 2),
        ("zdt6", 2),
        ("mw3", 2),
        ("dtlz7", 3),
        ("c2dtlz2", 3),
        ("lircmop14", 3),
        ("bnh", 2),
    ],
)
def test_a_dense_sample_reaches_the_front(name, variables):
    benchmark = get(name, variables)
    X = uniform(benchmark, 100_000)
    if name.startswith(("zdt", "dtlz7")):
        X[:, -1] = 0
    F, G = benchmark.evaluate(X)
    F, front = F[(G <= 0).all(axis=1)], benchmark.front(300)
    span = np.ptp(front, axis=0)
    assert igd(F / span, front / span) < 0.02


@pytest.mark.parametrize("form", ["a", "b"])
@pytest.mark.parametrize(("essential", "objectives"), [(2, 5), (3, 5), (2, 50)])
def test_dtlz5im_optima_are_feasible_and_on_the_front(form, essential, objectives):
    benchmark = get("dtlz5im", objectives=objectives, essential=essential, form=form)
    X = uniform(benchmark, 200)
    X[:, objectives - 1 :] = 0.5
    F, G = benchmark.evaluate(X)
    assert (G <= 0).all() and (G > -1e-9).all()
    assert igd(benchmark.front(5000), F) < 0.01


def test_design_problems_have_their_feasible_share_and_a_trade_off():
    for seed in range(20):
        benchmark = get("design", seed=seed, feasible=0.1)
        F, G = benchmark.evaluate(uniform(benchmark, 4000, seed=99))
        assert (G <= 0).all(axis=1).mean() == pytest.approx(0.1, abs=0.03)
        assert nondominated(F).sum() >= 5


def test_design_options():
    benchmark = get("design", 8, 15, seed=3, constraints=2, integers=3, equalities=2)
    assert (benchmark.constraints, benchmark.equalities, len(benchmark.integers)) == (4, 2, 3)
    F, G = benchmark.evaluate(uniform(benchmark, 4000))
    assert F.shape == (4000, 15)
    assert (G[:, 2:].min(axis=0) < 0).all() and (G[:, 2:].max(axis=0) > 0).all()
    assert get("design", constraints=0).evaluate(uniform(get("design", constraints=0), 3))[1].shape == (3, 0)


def test_a_disguise_changes_only_order_direction_and_units():
    plain = get("zdt1", 3)
    disguised = plain.disguised(1)
    unit = disguised.front(5)[1] / plain.front(5)[1]
    corners = np.indices((2, 2, 2)).reshape(3, -1).T
    seen, expected = (b.evaluate(np.where(corners, b.upper, b.lower))[0] for b in (disguised, plain))
    np.testing.assert_allclose(np.sort(seen / unit, axis=0), np.sort(expected, axis=0), atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["lircmp7"], {}, "did you mean 'lircmop7'"),
        (["cf1", 2], {}, "at least 3 variables"),
        (["cf1", 10, 3], {}, "has 2 objectives"),
        (["mw3", 10, 3], {}, "has 2 objectives"),
        (["bnh", 3], {}, "has 2 variables"),
        (["lsmop1", 26], {}, "at least 27 variables"),
        (["wfg2", 11], {}, "even number"),
        (["design"], {"sead": 1}, "did you mean 'seed'"),
    ],
)
def test_wrong_requests_are_refused(arguments, options, message):
    with pytest.raises(AdvisorError, match=message):
        get(*arguments, **options)
