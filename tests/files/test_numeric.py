import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocwise import InputError
from rocwise.files.numerals import numeral
from rocwise.files.raw_table import RawColumn, RawTable
from rocwise.files.request import Request
from rocwise.files.type_inference import interpret

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def parse(cells, **options):
    table = RawTable({"x": RawColumn(cells)}, lambda row: f"line {row + 2}")
    return interpret("x", table, Request(("x",), **options))


def numbers(cells, **options):
    return parse(cells, numeric=frozenset("x"), **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,13", "3", "-2,5"], [0.13, 3, -2.5]),
        (["1,234.5", "12.25", "1,000,000"], [1234.5, 12.25, 1e6]),
        (["1.234,5", "12,25", "1.000.000"], [1234.5, 12.25, 1e6]),
        (["1 234,5", "1\u00a0234", "2\u202f000"], [1234.5, 1234, 2000]),
        (["1'234.5", "2’000", "12,34,567.5"], [1234.5, 2000, 1234567.5]),
        (["−0.5", "–1", "+2", ".5", "3."], [-0.5, -1, 2, 0.5, 3]),
        (["1,5E-12", "1e3"], [1.5e-12, 1000]),
        (["０．１３", "١٢٫٥", " 7 "], [0.13, 12.5, 7]),
        (["12.5%", "7 %", "%3", "0"], [0.125, 0.07, 0.03, 0]),
        (["Inf", "-infinity", "∞"], [math.inf, -math.inf, math.inf]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,234", "1234,567"], [1.234, 1234.567]),
        (["TRUE", "false", "1"], [1, 0, 1]),
    ],
)
def test_number_spellings_give_the_number(cells, expected):
    assert numbers(cells).values.tolist() == expected


@pytest.mark.parametrize(
    "cell",
    ["about 3", "10²", "1_000", "0x10", "1.2.3", "1 2", "3-4", "5 mg", "-", "None", "e5", "TRUE"],
)
def test_other_text_is_an_error_with_line_column_and_value(read_cells, cell):
    with pytest.raises(InputError, match=f"line 3 of .*'x' is '{cell}', which is not a number"):
        read_cells(["0.5", cell, "0.7"], numeric=["x"])


def test_two_decimal_marks_in_one_column_are_an_error(read_cells):
    with pytest.raises(InputError, match=r"line 3 .* '0,14', with a decimal comma"):
        read_cells(["0.13", "0,14"])


def test_a_stated_decimal_mark_is_enforced(read_cells):
    with pytest.raises(InputError, match="the stated mark is a decimal comma"):
        read_cells(["0.13"], decimal=",")


def test_percentages_beside_bare_numbers_are_an_error(read_cells):
    with pytest.raises(InputError, match=r"the 13 on line 3 .* no % sign"):
        read_cells(["12.5%", "13"])


@pytest.mark.parametrize(("cell", "separator"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_a_column_whose_order_depends_on_the_mark_needs_decimal(read_cells, cell, separator):
    cells = [cell, "987"]
    with pytest.raises(InputError, match=r"could be 1\.234 or 1234.*decimal=','"):
        read_cells(cells, separator)
    readings = {read_cells(cells, separator, decimal=mark)["x"][0] for mark in ".,"}
    assert readings == {1.234, 1234}


def test_a_column_of_doubtful_scale_can_be_ranked_but_not_quoted(read_cells):
    data = read_cells(["1,234", "12,500"])
    assert data["x"].tolist() == [1.234, 12.5]
    assert "same order" in data.notes[0]
    for require in (data.require_scale, data.require_measured):
        with pytest.raises(InputError, match=r"A cut-off depends on .*decimal=','"):
            require("x", "A cut-off")


def test_a_point_in_a_comma_separated_file_is_a_decimal_point(read_cells):
    data = read_cells(["1.234", "987"], ",")
    assert (data["x"].tolist(), data.notes) == ([1.234, 987], ())


@pytest.mark.parametrize(("cells", "mark"), [(["12.5", "1,234"], "."), (["12,5", "1.234"], ",")])
def test_a_lone_mark_of_the_other_kind_needs_an_answer(read_cells, cells, mark):
    with pytest.raises(InputError, match=r"could be 1\.234 or 1234") as refusal:
        read_cells(cells)
    assert [(x.name, x.value) for x in refusal.value.remedies] == [("decimal", mark)]
    assert read_cells(cells, decimal=mark)["x"].tolist() == [12.5, 1234]


def test_a_cell_with_both_marks_shows_the_thousands_separator(read_cells):
    data = read_cells(["12.5", "1,234", "2,000.5"])
    assert data["x"].tolist() == [12.5, 1234, 2000.5]
    assert "'1,234' was read as a thousands separator" in data.notes[0]


def test_missing_values_are_counted_by_reason(read_cells):
    cells = ["0.5", "", "NA", "n/a", "NaN", ".", "#N/A", "#DIV/0!", "999", "999.0", "ND", " "]
    data = read_cells(cells, na=[999, "nd"])
    assert np.isnan(data["x"][1:]).all()
    once = dict.fromkeys(["NA", "N/A", "NaN", ".", "#N/A", "#DIV/0!", "nd"], 1)
    assert data.missing == {"x": {"empty": 2, "999": 2, **once}}


def test_a_missing_code_does_not_decide_the_decimal_mark(read_cells):
    assert read_cells(["-9.9", "0,5"], na=["-9.9"])["x"][1] == 0.5


def test_whole_numbers_are_exact_integers_and_their_gaps_are_masked(read_cells):
    values = read_cells([str(2**53 + 1), "", str(2**53), "12.0"])["x"]
    assert values.dtype == np.int64
    assert values.tolist() == [2**53 + 1, None, 2**53, 12]


def test_limits_are_tied_outside_the_measured_values(read_cells):
    data = read_cells(["<0.01", "0.01", "< 0.005", "500", ">500", "＞500", ""])
    x = data["x"]
    assert x[0] == x[2] < x[1] < x[3] < x[4] == x[5]
    assert (x[0], x[4]) == pytest.approx((0.01, 500))
    assert "2 results given as <0.01 or < 0.005: kept, and tied below" in data.notes[0]
    assert data.left_out(["x"]) == {"x is empty": 1}


def test_limits_stop_what_needs_true_values(read_cells):
    data = read_cells(["<0.01", "0.2", ">500"])
    with pytest.raises(InputError, match=r"Calibration needs measured values.*<0.01 or >500"):
        data.require_measured("x", "Calibration")
    for threshold in (0.01, 3, 500):
        data.require_scale("x", "A threshold", threshold)
    for threshold in (0.005, 600):
        with pytest.raises(InputError, match="either side"):
            data.require_scale("x", "A threshold", threshold)


def test_measured_values_past_a_limit_are_an_error_with_a_remedy_that_works(read_cells):
    cells = ["<0.05", "0.03", "0.2"]
    with pytest.raises(
        InputError, match=r"such as 0.03, so their order is unknown. Write those as"
    ):
        read_cells(cells)
    tied = read_cells(["<0.05", "<0.05", "0.2"])["x"]
    assert tied[0] == tied[1] < tied[2]
    assert read_cells(cells, na=["<0.05"]).missing == {"x": {"<0.05": 1}}


@seeded
@given(st.lists(st.floats(allow_nan=False), min_size=1), st.sampled_from(".,"))
def test_any_floats_come_back_exactly(values, mark):
    cells = [repr(value).replace(".", mark) for value in [0.5, *values]]
    assert numbers(cells).values.tolist() == [0.5, *values]


@seeded
@given(
    st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1),
    st.sampled_from([".,", ",.", ", ", ",\u00a0", ".'"]),
    st.sampled_from(["-", "−"]),
    st.sampled_from(["", "%", " %"]),
)
def test_any_locale_format_comes_back_exactly(values, marks, minus, percent):
    locale = str.maketrans(".,-", marks + minus)
    cells = [f"{value:,}".translate(locale) + percent for value in values]
    expected = [float(value / Decimal(100 if percent else 1)) for value in values]
    assert numbers(cells).values.tolist() == expected


scraps = st.text("0123456789.,'-+eE%<>= \0\n\u00a0²−ni/aNf") | st.text(max_size=4)


@settings(seeded, max_examples=600)
@given(st.lists(scraps, min_size=1, max_size=4), st.sampled_from(["numeric", "labels", None]))
def test_any_cells_give_one_value_or_gap_each_or_an_input_error(cells, role):
    try:
        column = parse(cells, **({role: frozenset("x")} if role else {}))
    except InputError:
        return
    shown = [value is None or value != value for value in column.values.tolist()]
    assert shown == column.absent.tolist()
    assert len(shown) == len(cells)
    assert sum(rows.sum() for rows in column.gaps.values()) == sum(shown)


@settings(seeded, max_examples=400)
@given(st.text("0123456789.-+e", min_size=1, max_size=8))
def test_the_grammar_agrees_with_python_on_plain_text(text):
    found = numeral(text, ".")
    try:
        expected = float(text)
    except ValueError:
        expected = None
    assert (found and float(found.spelling)) == expected
