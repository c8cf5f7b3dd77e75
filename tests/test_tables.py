"""Tables in, as people save them, and results out, with text that stays text."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor import AdvisorError, Choice, Integer, Problem, solve, suggest
from advisor.core import limits
from advisor.core.files import read_text
from advisor.core.numbers import readings
from tests.support import Counted, problem

LAB = Problem(
    variables={"wall": (0, 5), "ribs": Integer(1, 9), "alloy": Choice(["Stähl", "Cu"])},
    minimize=["cost"],
    maximize=["life"],
)
CLEAN = "wall,ribs,alloy,cost,life\n1.5,2,Stähl,1200.5,0.25\n2.25,3,Cu,1800,0.5\n0.125,9,Cu,950,0.1\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def history(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return solve(LAB, 0, data=path).history


@pytest.mark.parametrize(
    "text, encoding",
    [
        (EUROPEAN, "cp1252"),
        (EUROPEAN.replace("1200,5", "1.200,5").replace("1800", "1.800"), "utf-8-sig"),
        (CLEAN.replace("1200.5", '"1,200.5"').replace("1800", '"1,800"'), "utf-8"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("Trial 7, March; second rig\n\n" + EUROPEAN.replace("\n", "\n;;;;\n"), "utf-8"),
        (
            CLEAN.replace(",", ", ")
            .replace("wall", "Wall (mm)")
            .replace("cost", "COST")
            .replace("Cu", "cu "),
            "utf-8",
        ),
        (
            "".join(
                f"{line};{note}\n"
                for line, note in zip(EUROPEAN.split(), ["notes", "a, b, c", "", '"x; y"'], strict=True)
            ),
            "utf-8",
        ),
        (CLEAN + CLEAN.split()[0] + "\n", "utf-8"),
        (CLEAN.replace("ä", "a\u0308").replace("Cu", "Ｃｕ."), "utf-8"),
    ],
    ids=range(9),
)
def test_dialects_give_the_clean_result(text, encoding, tmp_path):
    pd.testing.assert_frame_equal(
        history(tmp_path / "a.csv", text, encoding), history(tmp_path / "b.csv", CLEAN)
    )


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    clean = history(tmp_path / "clean.csv", CLEAN)
    with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
        pd.DataFrame({"Read me": ["results are on the next sheet"]}).to_excel(book, sheet_name="cover")
        pd.read_csv(tmp_path / "clean.csv").to_excel(
            book, sheet_name="results", startrow=3, startcol=2, index=False
        )
    pd.testing.assert_frame_equal(solve(LAB, 0, data=tmp_path / "lab.xlsx").history, clean)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "empty"),
        (CLEAN.replace("wall", "wal"), "no column 'wall' .did you mean 'wal'"),
        (CLEAN.replace("life", "lifes"), "no column 'life'"),
        (CLEAN.replace("life", "Cost").replace("cost", "COST"), "2 columns for 'cost'"),
        (CLEAN.replace("1800", "18oo"), "row 3, column 'cost': '18oo' is not a number"),
        ("wall;ribs;alloy;cost;life\n1;2;Cu;1,800;4\n2;2;Cu;950;4\n", "may be 1800 or 1.8"),
        (CLEAN.replace("1800", "1,800"), "Row 3 .* more cells"),
    ],
    ids=range(7),
)
def test_what_is_ambiguous_names_its_cause(text, cause, tmp_path):
    with pytest.raises(AdvisorError, match=cause):
        history(tmp_path / "lab.csv", text)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.TABLE_FILE_BYTES + 1)
    with pytest.raises(AdvisorError, match="limit"):
        suggest(LAB, path, 1)


def test_each_kind_of_row_is_accounted_for(tmp_path):
    (path := tmp_path / "lab.csv").write_text(
        CLEAN + "9,2,Cu,1,1\n1,2,Zn,1,1\n1,,Cu,1,1\n1,4,Cu,crashed,\n1,5,Cu,7,n/a\n"
    )
    result = solve(LAB, 0, data=path)
    assert result.history.status.tolist() == ["ok"] * 3 + ["failed", "incomplete"]
    for row, cause in ((5, "'wall' is outside"), (6, "'alloy' has none"), (7, "no value"), (9, "no value")):
        assert any(f"row {row} is" in note and cause in note for note in result.notes)


def test_results_cost_nothing_and_stand_in_for_the_probe():
    earlier, function = (
        solve(problem(), 200, solver="nsga2", options={"population_size": 200}, seed=1),
        Counted(),
    )
    result = solve(problem(function), 40, data=earlier.history, seed=0)
    assert len(function.calls) == 40 and len(result.history) == 240 and result.advice.evaluations < 5
    assert not result.history.duplicated(["x1", "x2", "x3"]).any() and "fsr" in result.advice.features


def test_a_result_that_breaks_an_input_constraint_is_not_on_the_front():
    data = pd.DataFrame({"x1": [0.1, 0.9], "x2": 0.5, "x3": 0.5, "f1": [0, 1], "f2": [0, 1]})
    assert solve(problem(constraints="x1 >= 0.5"), 0, data=data).front.x1.tolist() == [0.9]


@given(st.floats(-1e12, 1e12).map(lambda x: round(x, 2)), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_are_read_one_way(value, marks):
    text = f"{value:,.2f}".translate(str.maketrans(",.", marks))
    assert set(readings(text).values()) == {value}


def test_names_and_labels_stay_text_and_read_back(tmp_path):
    from openpyxl import load_workbook

    labels = ["=SUM(A1)", "<b>", "'=quoted", "-3 dB", "@home", "NA", "007"]
    odd = Problem(
        lambda **x: {"=cost": x["<img src=x>"], "status": labels.index(x["+kind"]) - x["<img src=x>"]},
        variables={"<img src=x>": (0, 1), "+kind": Choice(labels)},
        minimize=["=cost", "status"],
    )
    result = solve(odd, 40, solver="nsga2", options={"population_size": 40}, seed=0)
    for name in ("run.csv", "run.xlsx", "run.html"):
        result.save(tmp_path / name)
    cells = pd.read_csv(tmp_path / "run.csv", header=None, dtype=str, keep_default_na=False)
    assert not any(cell[0] in "=+-@" for cell in [*cells.iloc[0], *cells[1]])
    assert all(
        cell.data_type != "f"
        for sheet in load_workbook(tmp_path / "run.xlsx")
        for row in sheet
        for cell in row
    )
    page = (tmp_path / "run.html").read_text()
    assert "<img src=x>" not in page and "u003cimg" not in page and "&lt;img src=x&gt;" in page
    assert '<script src="' not in page
    for name in ("run.csv", "run.xlsx"):
        back = solve(odd, 0, data=tmp_path / name).history
        pd.testing.assert_frame_equal(
            back.drop(columns="source_"), result.history.drop(columns="source_"), check_exact=True
        )


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    result = solve(problem(), 10, solver="nsga2")
    (path := tmp_path / "run.xlsx").write_text("earlier")
    monkeypatch.setattr("advisor.api.saving.EXCEL_ROWS", 5)
    with pytest.raises(AdvisorError, match="CSV"):
        result.save(path)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_suggestions_skip_designs_under_way_and_stop_at_the_last():
    small = Problem(variables={"n": Integer(1, 6)}, minimize=["a", "b"])
    data = pd.DataFrame({"n": [1, 2, 3], "a": [1, 2, np.nan], "b": [2, 1, np.nan]})
    designs = suggest(small, data, 5)
    assert sorted(designs.n) == [4, 5, 6] and "Only 3" in designs.attrs["notes"][0]
    assert len(suggest(LAB, None, 7).drop_duplicates()) == 7


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("words", ["充狈潮构" * 9, "끈꼽왼 맺검", "µm ° é"], ids=range(3))
def test_unicode_text_is_never_taken_for_another_encoding(tmp_path, words, encoding):
    (path := tmp_path / "text").write_text(f"name,{words}\n", encoding)
    assert read_text(path, 1000) == f"name,{words}\n"
