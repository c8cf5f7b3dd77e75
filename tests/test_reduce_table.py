import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor import AdvisorError, reduce_objectives
from advisor.api.reduce import probe_redundancy
from advisor.core.points import Points, nondominated
from advisor.featurizers.redundancy import propose
from advisor.problems import get
from advisor.reduction.dominance import shortfall
from advisor.reduction.table import front_rows
from benchmarks.reduction_problems import bent, trap

VECTOR = np.array(
    [(0, 1, 9, 5), (1, 2, 7, 8), (2, 5, 6, 1), (4, 6, 3, 7), (6, 9, 2, 2), (8, 10, 0, 4)], float
)
METHODS = ["l-pca", "nl-mvu-pca"]


@pytest.fixture
def designs():
    size = np.linspace(1, 2, 80)
    columns = {"mass": size**3, "cost": 40 * size**3 + 7, "stiffness": size**2, "sag": 1 / size, "bolts": 4}
    return pd.DataFrame({"label": "beam", **columns})


@pytest.mark.parametrize(
    ("method", "spectrum", "components", "kept", "error"),
    [
        ("l-pca", [0.7765, 0.2199, 0.0034, 0.0002], 3, [0, 2, 3], 0.005731),
        ("nl-mvu-pca", [0.8091, 0.1884, 0.0025, 0], 2, [1, 2, 3], 0.004367),
    ],
)
def test_the_methods_give_the_reference_values(method, spectrum, components, kept, error):
    proposal = propose(VECTOR, method)
    assert proposal.spectrum == pytest.approx(spectrum, abs=6e-5)
    assert proposal.components == components
    assert proposal.error(proposal.kept) == pytest.approx(error, abs=1e-6)
    reduction = reduce_objectives(VECTOR, method)
    assert (reduction.proposed, reduction.dropped, reduction.confirmed) == (kept, [], False)


def test_delta_moss_and_k_emoss_give_up_the_cheapest_objectives_first():
    reduction = reduce_objectives(VECTOR)
    assert reduction.delta_moss(0.005) == [0, 1, 2, 3] == reduction.k_emoss(4)
    assert reduction.delta_moss(0.1) == [0, 2, 3] == reduction.k_emoss(3)
    assert reduction.delta_moss(0.5) == reduction.k_emoss(2) == [0, 2]
    assert reduction.delta_moss(1) == reduction.k_emoss(1) == [2]
    for call, value in ((reduction.delta_moss, 2), (reduction.k_emoss, 0), (reduction.k_emoss, 1.5)):
        with pytest.raises(AdvisorError, match="must be"):
            call(value)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("essential", "objectives"), [(2, 5), (3, 5), (5, 20), (2, 50)])
def test_exact_fronts_are_reduced_in_any_units_and_on_any_curve(method, essential, objectives):
    F = get("dtlz5im", objectives=objectives, essential=essential).front(200)
    reduction = reduce_objectives(F, method)
    assert reduction.kept == list(range(objectives - essential, objectives))
    assert reduction.confirmed and reduction.error < 1e-9
    unit = 10 ** np.random.default_rng(0).uniform(-9, 9, objectives)
    for changed in (F * unit, bent(F) * unit):
        groups = sorted(map(sorted, reduce_objectives(changed, method).groups))
        assert groups == sorted(map(sorted, reduction.groups)) and len(groups) == essential


@pytest.mark.parametrize("method", METHODS)
def test_a_trap_is_proposed_but_not_dropped(method):
    reduction = reduce_objectives(trap(0.3).front(200), method)
    assert len(reduction.proposed) == 2 and not reduction.confirmed
    assert (reduction.kept, reduction.error) == ([0, 1, 2], 0)
    assert "dropping needs 0.99" in reduction.explain()


def test_a_conflict_too_small_for_the_rule_is_reported():
    reduction = reduce_objectives(trap(0.03).front(1000))
    assert len(reduction.dropped) == 1
    assert "gives up at most 2." in reduction.explain()


@pytest.mark.parametrize(("name", "objectives"), [("dtlz1", 10), ("dtlz2", 15), ("dtlz7", 5)])
def test_nothing_is_dropped_from_irreducible_problems(name, objectives):
    benchmark = get(name, objectives=objectives)
    X = np.random.default_rng(0).random((200, len(benchmark.lower)))
    assert (
        reduce_objectives(benchmark.front(200)).dropped
        == reduce_objectives(benchmark.evaluate(X)[0]).dropped
        == []
    )


def test_names_directions_and_constants(designs):
    reduction = reduce_objectives(designs, maximize="stiffness")
    assert sorted(map(sorted, reduction.groups)) == [["cost", "mass"], ["sag", "stiffness"]]
    assert reduction.constant == ["bolts"] and "bolts" in reduction.dropped
    for phrase in (
        "Moving together with cost: mass",
        "In conflict: cost and",
        "Constant: bolts",
        "80 non-dom",
    ):
        assert phrase in reduction.explain()
    assert ["cost", "mass", "stiffness"] in map(sorted, reduce_objectives(designs).groups)
    assert reduce_objectives(designs, minimize=["mass", "sag"]).kept == ["mass", "sag"]


def test_repeated_dominated_and_infeasible_rows_are_no_evidence(designs):
    few = designs[:49]
    table = pd.concat(
        [few, few, few.assign(cost=1e6), designs[49:].assign(feasible=False), few.assign(sag=np.nan)]
    )
    reduction = reduce_objectives(table)
    assert reduction.dropped == [] and not reduction.confirmed
    for phrase in ("49 non-dominated rows of 147", "incomplete: 49", "infeasible: 31"):
        assert phrase in reduction.explain()


def test_an_objective_that_is_constant_on_the_front_only_is_kept(designs):
    assert "bolts" in reduce_objectives(pd.concat([designs, designs.assign(bolts=5)])).kept


def test_a_file_is_read(designs, tmp_path):
    designs.assign(feasible=np.arange(80) < 60).to_csv(tmp_path / "beams.csv", index=False)
    reduction = reduce_objectives(tmp_path / "beams.csv", maximize=["stiffness"])
    assert len(reduction.kept) == 2 and "60 non-dominated" in reduction.explain()


@given(
    st.integers(0, 999),
    st.sampled_from([1, 2, 5, 300]),
    st.sampled_from([2, 3, 8]),
    st.sampled_from([1, 2, 30]),
)
def test_any_table_is_explained(seed, rows, columns, levels):
    rng = np.random.default_rng(seed)
    F = rng.integers(levels, size=(rows, columns)) * 10.0 ** rng.integers(-200, 200, columns)
    assert sorted(map(tuple, front_rows(F)[0])) == sorted(map(tuple, F[nondominated(F)]))
    reduction = reduce_objectives(F, METHODS[seed % 2])
    assert reduction.kept and sorted(reduction.kept + reduction.dropped) == list(range(columns))
    assert "nan" not in reduction.explain().replace("dominan", "") and 0 <= reduction.error <= 1


def test_a_long_table_is_judged_on_a_sample_of_its_front():
    t = np.random.default_rng(0).random(20_000)
    F = np.column_stack([t, 2 * t, 1 - t])
    front, sampled = front_rows(np.vstack([F + 1e-9, F]))
    assert sampled and np.isin(front[:, 0], t).all() and np.ptp(front[:, 0]) > 0.99


def test_shortfall_is_the_additive_epsilon_indicator():
    kept, witnesses = np.random.default_rng(0).random((2, 40, 4))
    gaps = (kept[:, None] - witnesses).max(axis=2).min(axis=0)
    assert shortfall(kept, witnesses, 0.0) == (gaps.max(), gaps.argmax())


@pytest.mark.parametrize("rows", [0, 1, 3, 80])
def test_a_probe_only_suggests(designs, rows):
    names = ["mass", "cost", "sag"]
    points = Points(np.zeros((rows, 1)), designs[names].to_numpy()[:rows], np.zeros((rows, 0)))
    reduction = probe_redundancy(points, names)
    assert reduction.kept == names and not reduction.confirmed
    assert reduction.explain().startswith("Unconfirmed") and reduction.plot().data
    assert rows < 80 or reduction.proposed == ["cost", "sag"]


def test_the_plot_shows_names_as_text(designs):
    heatmap, lines = reduce_objectives(designs.rename(columns={"mass": "<a>mass"})).plot().data
    assert "&lt;a&gt;mass" in heatmap.x and "<b>cost</b>" in heatmap.x
    assert np.min(heatmap.z) == pytest.approx(-1) and len(lines.y) == 80 * 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "pca"}, "'l-pca' or 'nl-mvu-pca'"),
        ({"maximize": "stifness"}, "did you mean 'stiffness'"),
        ({"maximize": "label"}, "does not hold numbers"),
        ({"maximize": "sag", "minimize": ["sag", "cost"]}, "in both"),
        ({"minimize": "sag"}, "at least 2 objectives"),
        ({"F": [1, 2, 3]}, "table of numbers"),
        ({"F": [[1, 2], [3]]}, "table of numbers"),
        ({"F": {"a": [1, 2], "b": [3]}}, "table of numbers"),
        ({"F": [[1, np.inf]]}, "no feasible row"),
        ({"F": VECTOR, "maximize": [True, False]}, "not a column"),
        ({"F": pd.DataFrame(VECTOR, columns=list("aabc"))}, "two columns"),
        ({"F": "missing.csv"}, "cannot be read"),
    ],
)
def test_wrong_input_is_refused(designs, options, message):
    with pytest.raises(AdvisorError, match=message):
        reduce_objectives(**{"F": designs} | options)


def test_a_column_is_named_in_any_letter_case():
    x = np.linspace(0, 1, 60)
    table = pd.DataFrame({"Yield": x, "Energy use": x**2, "Cost": 3 * x})
    reduction = reduce_objectives(table, maximize="yield", minimize=["energy_use", "COST"])
    assert reduction.names == ["Yield", "Energy use", "Cost"] and len(reduction.kept) == 2


def test_a_column_that_numbers_the_rows_is_no_objective_unless_named():
    x = np.linspace(0, 1, 60)
    table = pd.DataFrame({"Run": range(60), "mass": x, "sag": 1 - x})
    assert reduce_objectives(table).names == ["mass", "sag"]
    assert reduce_objectives(table, minimize=["Run", "sag"]).names == ["Run", "sag"]
