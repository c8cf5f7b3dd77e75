"""Problems in every form, and the sentences that refuse wrong ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor import AdvisorError, Choice, Integer, Problem, Real, solve
from advisor.core.formulas import Formula
from tests.support import BASE_TOML, BOX, FORMULAS_TOML, Counted, base, problem, write


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"variables": BOX | {"x1": (1, 0)}}, "lower bound of 'x1'"),
        ({"variables": BOX | {"x1": (0, np.inf)}}, "finite"),
        ({"variables": BOX | {"x1": Real(0, 1, log=True)}}, "log scale"),
        ({"variables": BOX | {"x1": Integer(0.5, 3)}}, "whole"),
        ({"variables": BOX | {"x1": Choice([])}}, "no values"),
        ({"variables": dict.fromkeys(BOX, (1, 1))}, "fixed"),
        ({"minimize": []}, "no objective"),
        ({"maximize": ["f1"]}, "twice"),
        ({"constraints": ["x1 + x2"]}, "needs <="),
        ({"constraints": ["x1 = 1"]}, "=="),
        ({"formulas": {"a": "b", "b": "x1"}}, "before it is defined"),
        ({"formulas": {"a": "sqr(x1)"}}, "did you mean 'sqrt'"),
        ({"function": lambda a, b: {}}, "keyword arguments"),
        ({"function": None}, "'f1' is neither"),
        ({"variables": {f"v{i}": (0, 1) for i in range(20_001)}}, "limit is 20,000"),
        ({"minimize": [f"f{i}" for i in range(201)]}, "limit is 200"),
        ({"formulas": {"a": "x1+" * 10_000 + "1"}}, "limit is 20,000"),
        ({"formulas": {"a": "sin(" * 60 + "x1" + ")" * 60}}, "nested deeper"),
    ],
)
def test_a_wrong_definition_is_refused_before_any_call(changes, cause):
    function = Counted()
    with pytest.raises(AdvisorError, match=cause):
        solve(problem(**{"function": function, **changes}), 20)
    assert not function.calls


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"budget": 0}, "budget"),
        ({"budget": 2.5}, "budget"),
        ({"budget": None}, "budget"),
        ({"budget": 10**9}, "limit"),
        ({"seed": -1}, "seed"),
        ({"workers": 0}, "workers"),
        ({"solver": "nsga-2"}, "did you mean 'nsga2'"),
        ({"solver": "nsga2", "options": {"size": 3}}, "no option 'size'"),
        ({"options": {"population_size": 30}}, "name one"),
        ({"data": "missing.csv"}, "missing.csv"),
        ({"model": __file__}, "not a model"),
    ],
)
def test_wrong_arguments_are_refused_before_any_call(settings, cause):
    function = Counted()
    with pytest.raises(AdvisorError, match=cause):
        solve(problem(function), **{"budget": 20, **settings})
    assert not function.calls


@pytest.mark.parametrize(
    "returned, cause, calls",
    [
        (lambda x1, x2, x3: {"f1": x1, "F2": x2}, "did you mean 'F2'", 1),
        (lambda x1, x2, x3: (x1, x2), "not a dict", 3),
        (lambda x1, x2, x3: undefined, "NameError", 3),  # noqa: F821
    ],
)
def test_a_function_that_cannot_work_does_not_spend_the_budget(returned, cause, calls):
    function = Counted(returned)
    with pytest.raises(AdvisorError, match=cause):
        solve(problem(function), 500)
    assert len(function.calls) == calls


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "x1.tofile('a')",
        "[x1][0]",
        "(lambda: 1)()",
        "open('f')",
        "f'{x1}'",
        "(y := 2)",
    ],
)
def test_formulas_never_run_as_code(text):
    with pytest.raises(AdvisorError):
        Formula(text, {})


@given(
    st.recursive(
        st.sampled_from(["a", "b", "2", "0.5"]),
        lambda e: st.tuples(e, st.sampled_from("+-*/"), e).map(" ".join) | e.map("-({})".format),
    )
)
def test_formulas_agree_with_python(text):
    values = {"a": np.float64(1.7), "b": np.float64(-0.3)}
    with np.errstate(all="ignore"):
        expected = eval(
            text.replace("2", "two").replace("0.5", "half"),
            values | {"two": np.float64(2), "half": np.float64(0.5)},
        )
        np.testing.assert_equal(Formula(text, {})(values), expected)


def test_formulas_read_as_people_type_them():
    values = {"x": np.array([3.0]), "mass [kg]": np.array([2.0]), "alloy": np.array(["Cu"], dtype=object)}
    text = "1 + x^2 × `mass [kg]` + (10 if alloy == 'Cu' else 0) + max(x, 1, 7)"
    assert Formula(text, {"alloy": ("Al", "Cu")})(values) == [36]
    assert Formula("x\xa0–\xa01", {})(values) == [2]


def test_every_form_of_a_problem_gives_the_same_run(tmp_path):
    from pymoo.core.problem import ElementwiseProblem

    class Pymoo(ElementwiseProblem):
        def _evaluate(self, x, out):
            out["F"] = list(base(*x).values())

    write(tmp_path / "model.py", "from tests.support import base")
    forms = [
        problem(vectorized=True),
        Problem.from_arrays(
            lambda X: np.column_stack([*base(*X.T).values()]), [0] * 3, [1] * 3, objectives=2
        ),
        write(tmp_path / "formulas.toml", FORMULAS_TOML),
        write(tmp_path / "function.toml", 'function = "model.py:base"' + BASE_TOML),
        Pymoo(n_var=3, n_obj=2, xl=0, xu=1),
    ]
    expected = solve(problem(), 120, solver="nsga2", seed=0).F
    for form in forms:
        np.testing.assert_allclose(solve(form, 120, solver="nsga2", seed=0).F, expected)


def test_pymoo_mixed_variables_and_equalities():
    from pymoo.core import variable
    from pymoo.core.problem import ElementwiseProblem

    class Mixed(ElementwiseProblem):
        def _evaluate(self, x, out):
            assert isinstance(x["n"], int) and x["kind"] in ("a", "b")
            out["F"], out["G"], out["H"] = [x["u"] + x["n"], x["v"]], [x["n"] - 3], [x["u"] + x["v"] - 1]

    kinds = {"n": variable.Integer(bounds=(1, 5)), "kind": variable.Choice(options=["a", "b"])}
    kinds |= {"u": variable.Real(bounds=(0, 1)), "v": variable.Real(bounds=(0, 1))}
    result = solve(Mixed(vars=kinds, n_obj=2, n_ieq_constr=1, n_eq_constr=1), 300, solver="nsga2", seed=0)
    assert (result.history.status == "ok").all() and len(result.front) > 10
    assert ((result.front.u + result.front.v - 1).abs() <= 1e-4).all() and (result.front.n <= 3).all()


@pytest.mark.parametrize(
    "text, cause",
    [
        ("minimize = [", "not valid TOML"),
        ('minimize = ["a"]', r"\[variables\]"),
        ("constraint = []" + BASE_TOML, "did you mean 'constraints'"),
        ('[variables]\nx = [0, 1]\nminimize = ["x"]', "move it to the top"),
        ('function = "gone.py:f"' + BASE_TOML, "gone.py"),
        ("#" * 5_000_001, "limit"),
    ],
    ids=range(6),
)
def test_a_wrong_problem_file_names_its_cause(text, cause, tmp_path):
    with pytest.raises(AdvisorError, match=cause):
        Problem.load(write(tmp_path / "problem.toml", text))


def test_a_log_scale_is_searched_evenly():
    variables = BOX | {"x1": Real(1e-9, 1, log=True)}
    history = solve(
        problem(variables=variables), 18, solver="nsga2", options={"population_size": 18}, seed=0
    ).history
    assert np.histogram(np.log10(history.x1), bins=3, range=(-9, 0))[0].tolist() == [6, 6, 6]


@pytest.mark.parametrize(
    "constraints",
    [
        ["a + b + c == 40"],
        ["x * y == 0.01", "a >= b"],
        ["(x - 0.3)^2 + (y - 0.7)^2 <= 1e-5"],
        ["x <= (0.01 * a if kind == 'p' else -1)"],
        ["sqrt(x - 0.9) + y <= 0.2", "1 < a - c <= 2"],
    ],
)
def test_hard_constraints_on_inputs_are_met_by_every_call(constraints):
    variables = {
        "x": (0, 1),
        "y": (0, 1),
        **dict.fromkeys("abc", Integer(0, 30)),
        "kind": Choice(["p", "q", "r"]),
    }
    function = Counted(lambda x, y, a, b, c, kind: {"f1": x + a, "f2": 31 - a + y + b})
    result = solve(
        problem(function, variables=variables, constraints=constraints), 150, solver="nsga2", seed=0
    )
    assert len(function.calls) == 150 and result.history.feasible.all()
    for call in function.calls:
        for text in constraints:
            rule = text.replace("^", "**").replace("x * y == 0.01", "abs(x * y - 0.01) <= 1e-4")
            assert eval(rule, {"sqrt": np.sqrt}, call)
