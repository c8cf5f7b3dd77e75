import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from advisor import AdvisorError
from advisor.metadata.study import Study
from advisor.selection.instance_space import Goal, InstanceSpace, analyse
from advisor.selection.instance_space.plane import boundaries, pilot
from advisor.selection.instance_space.prelim import Scaling

AUTHORS = Goal(maximize=True, relative=True, epsilon=0.01)


@pytest.fixture
def study():
    """`left` is good where a < 0.7 and best where a < 0.5; `right` mirrors it; `never` is never good."""
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.random((400, 6)), columns=["a", "b", "c", "d", "e", "f"]).rename(
        index="p{}".format
    )
    features["copy"] = 3 * features.a + rng.normal(0, 0.2, 400)
    performance = pd.DataFrame(
        {"left": features.a, "right": 1 - features.a, "up": 1.2 - features.b / 1.5, "never": 9.0}
    )
    return Study(features, performance, ["one", "two"] * 200)


def region(footprint):
    rings = np.split(footprint.outline, np.flatnonzero(np.isnan(footprint.outline[:, 0])) + 1)[:-1]
    return shapely.build_area(shapely.multilinestrings([shapely.linestrings(ring[:-1]) for ring in rings]))


def test_the_authors_data_give_the_reference_values(reference_data):
    space = Study.read(reference_data / "matilda" / "Matilda_metadata.csv").analyse(AUTHORS, 14)
    good = dict(zip(space.algorithms, space.good.sum(axis=0), strict=True))
    assert space.good.sum() == 1868
    assert [good[name] for name in ("CCMO", "CMOEA_MS", "PPS", "CTAEA")] == [239, 175, 149, 35]
    assert space.loss == pytest.approx(0.60080, abs=1e-5)


def test_ccmo_and_pps_cover_most_of_the_authors_space(reference_data):
    space = Study.read(reference_data / "matilda" / "Matilda_metadata.csv").analyse(AUTHORS)
    assert sorted(space.algorithms, key=lambda name: -space.footprints[name].area)[:2] == ["CCMO", "PPS"]
    ccmo, pps = space.footprints["CCMO"], space.footprints["PPS"]
    assert (region(ccmo) | region(pps)).area > 0.55 * region(ccmo).area / ccmo.area


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        (Goal(epsilon=1), [[1, 0, 0], [1, 1, 1], [1, 1, 1]]),
        (Goal(maximize=True, epsilon=1.05), [[0, 1, 0], [0, 0, 0], [0, 0, 0]]),
        (Goal(relative=True, epsilon=0.05), [[1, 0, 0], [1, 1, 1], [0, 1, 1]]),
        (Goal(True, True, 0.1), [[1, 1, 0], [0, 0, 0], [1, 0, 0]]),
    ],
)
def test_good_labels(goal, expected):
    Y = np.array([[1, 1.1, np.nan], [0, 0, 0], [1, 0.5, 0.51]])
    assert goal.good(Y).astype(int).tolist() == expected


def test_negative_scores_are_compared_by_their_size():
    assert Goal(True, True, 0.1).good(np.array([[-10, -10.5, -12], [0, -1, -2]])).sum(axis=1).tolist() == [
        2,
        1,
    ]


def test_scaling_equals_scipy_and_takes_any_new_value():
    X = np.random.default_rng(0).gamma(4, size=(200, 2))
    scaling = Scaling.of_features(X)
    expected = stats.zscore([stats.boxcox(x - x.min() + 1)[0] for x in X.T], axis=1, ddof=1).T
    np.testing.assert_allclose(scaling(X), expected, atol=1e-6)
    np.testing.assert_allclose(scaling(np.array([-1e9, np.nan])), [expected[:, 0].min(), 0], atol=1e-6)


def test_no_search_beats_the_exact_projection():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 4))
    Y = np.tanh(X @ rng.normal(size=(4, 3)))

    def loss(p):
        return ((np.hstack([X, Y]) - X @ p[:8].reshape(4, 2) @ p[8:].reshape(2, 7)) ** 2).mean()

    assert pilot(X, Y).loss == pytest.approx(optimize.minimize(loss, rng.normal(size=22)).fun, abs=1e-6)


def test_the_pruned_boundary_leaves_out_corners_that_defy_a_correlation():
    x = np.linspace(-1, 1, 50)
    whole, pruned = boundaries(np.column_stack([x, x**3]), np.eye(2))
    assert shapely.Polygon(whole).area == pytest.approx(4)
    assert not shapely.Polygon(pruned).intersects(shapely.multipoints([[1, -1], [-1, 1]]))


def test_known_footprints_are_found(study):
    space = study.analyse(Goal(epsilon=0.7), 2)
    assert space.features == ["a", "b"]
    left, right = space.best_footprints["left"], space.best_footprints["right"]
    assert space.footprints["left"].area == pytest.approx(0.7, abs=0.06)
    assert (left.area, right.area) == pytest.approx((0.5, 0.5), abs=0.06)
    assert left.purity > 0.95 and left.density == pytest.approx(1, abs=0.15)
    assert (region(left) & region(right)).area == 0
    assert space.footprints["never"].area == 0
    assert region(left).contains(shapely.Point(space.project({"a": 0.2, "b": 0.5})))
    assert region(right).contains(shapely.Point(space.project({"a": 0.8})))


def test_luck_earns_little_footprint(study):
    luck = pd.DataFrame(
        np.random.default_rng(1).random((400, 3)), index=study.features.index, columns=list("xyz")
    )
    space = Study(study.features, luck).analyse(Goal(epsilon=0.3))
    assert max(footprint.area for footprint in space.footprints.values()) < 0.1


def test_a_space_survives_as_arrays(study, tmp_path):
    space = study.analyse(Goal(epsilon=0.7))
    np.savez(tmp_path / "space.npz", **space.to_arrays())
    with np.load(tmp_path / "space.npz") as arrays:
        loaded = InstanceSpace.from_arrays(arrays)
    np.testing.assert_equal(vars(loaded), vars(space))
    np.testing.assert_allclose(loaded.project(study.features.iloc[7]), space.coordinates[7])


@given(st.data())
def test_any_table_is_analysed_or_refused(data):
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    rows, width = data.draw(st.sampled_from([3, 12, 60])), data.draw(st.sampled_from([1, 2, 9]))
    pools = st.sampled_from([[0, 1], [0] * 9 + [1], [-1e30, 0, 1e-30, 1, 1e30], [np.nan, np.inf, *range(20)]])
    X, Y = (rng.choice(data.draw(pools), (rows, count)).astype(float) for count in (width, 2))
    goal = Goal(data.draw(st.booleans()), data.draw(st.booleans()))
    try:
        space = analyse(X, Y, list("abcdefghi"[:width]), ["x", "y"], goal)
    except AdvisorError:
        return
    assert np.isfinite(space.coordinates).all()
    assert all(0 <= footprint.area <= 1 + 1e-9 for footprint in space.footprints.values())


def test_a_study_survives_as_a_file(study, tmp_path):
    study.features.iloc[3, 1] = np.nan
    study.write(tmp_path / "metadata.csv")
    assert (tmp_path / "metadata.csv").read_text().startswith("Instances,Source,feature_a,")
    loaded = Study.read(tmp_path / "metadata.csv")
    assert loaded.features.equals(study.features) and loaded.performance.equals(study.performance)
    assert loaded.sources == study.sources


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no instances"),
        ("name,feature_a,algo_x\np,1,2", "no column 'instances'"),
        ("INSTANCES,FEATURE_a\np,1", "starts with 'algo_'"),
        ("instances,feature_a,algo_x\np,one,2", "'feature_a' of metadata.csv holds 'one'"),
        ("instances,feature_a,Feature_A,algo_x\np,1,1,2", "two columns"),
        ("instances,feature_a,algo_x\np,1", "Row 2"),
        ("instances,feature_a,algo_x\np,1,2", "needs 10 instances"),
        ("instances,feature_a,algo_x\n" + "p,1,2\n" * 10, "No performance is good"),
        ("instances,feature_a,algo_x\n" + "p,1,0\n" * 10, "needs 2 features"),
    ],
)
def test_wrong_files_are_refused(tmp_path, content, message):
    (tmp_path / "metadata.csv").write_text(content)
    with pytest.raises(AdvisorError, match=message):
        Study.read(tmp_path / "metadata.csv").analyse(Goal())


def test_the_report_is_one_page_that_shows_names_as_text(study, tmp_path):
    marked = Study(
        study.features.rename(columns="<i>{}".format, index="<i>{}".format),
        study.performance.rename(columns="<i>{}".format),
        ["<i>"] * 400,
    )
    space = marked.report(
        tmp_path / "report.html", Goal(epsilon=0.7), tables={"<i>More": marked.performance[:2]}
    )
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert html.count("<svg") == 1 + len(space.algorithms) + len(space.features)
    assert "&lt;i&gt;left" in html and "&lt;i&gt;More" in html
    assert not any(text in html for text in ("<i>", "<script", "http", "nan"))
