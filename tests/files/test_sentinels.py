import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rocwise as rw
from rocwise import InputError

AGES = [23, 35, 41, 52, 60, 68, 77, 85]
LEVELS = [0.4, 1.2, 2.5, 3.1, 4.8, 7.9]


@pytest.mark.parametrize(
    ("values", "code", "times"),
    [
        (LEVELS, 99, 1),
        (LEVELS, 999.9, 1),
        (LEVELS, -1, 2),
        ([0, *AGES], -1, 3),
        (AGES, -8, 1),
        ([1, 2, 3, 4, 5] * 2, 9, 3),
        (AGES, -9, 1),
        (AGES, 888, 1),
        ([*AGES, 600], 999, 3),
        ([*AGES, 600], -99, 1),
    ],
)
def test_a_code_outside_the_values_needs_an_answer(read_cells, values, code, times):
    cells = [*values, *[code] * times]
    with pytest.raises(InputError) as refusal:
        read_cells(cells)
    assert [(x.name, x.value) for x in refusal.value.remedies] == [("na", code), ("keep", code)]
    assert read_cells(cells, keep=code)["x"].tolist() == cells
    assert read_cells(cells, na=code).missing == {"x": {str(code): times}}


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 99],
        [-1, 0, 1, 2, 3, 4, 5],
        [-2.5, -1, 0.3, 1, 2, 4],
        [1, 2, 2, 3, 4, 9],
        [1, 9, 99],
        [*AGES, 5000],
        [93, 94, 95, 95, 96, 97, 97, 98, 98, 99, 99],
        [-1, -1, 1, 3, 6, 9, 12, 15],
        [99, 6, 6, 11, 2, 3, 2, 2, 11, 33],
    ],
)
def test_ordinary_values_are_not_asked_about(read_cells, values):
    assert read_cells(values)["x"].tolist() == values


def test_a_labelled_code_is_asked_about_but_not_the_end_of_a_scale(tmp_path):
    path, labels = tmp_path / "a.sav", {"rating": {9: "Unknown"}, "pain": {9: "Worst"}}
    frame = pd.DataFrame({"rating": [1, 3, 5, 9], "pain": [1, 5, 8, 9]})
    pyreadstat.write_sav(frame, path, variable_value_labels=labels)
    assert rw.read(path, ["pain"])["pain"].max() == 9
    with pytest.raises(InputError, match="9, labelled 'Unknown'"):
        rw.read(path, ["rating"])


def test_a_wide_table_is_judged_as_a_whole(write):
    counts = np.random.default_rng(0).poisson(np.geomspace(2, 900, 300), (8, 300))
    counts[0, 0] = 99
    assert len(rw.read(write(pd.DataFrame(counts).to_csv(index=False)), rest=True)) == 300
    counts[0, 0] = -99
    with pytest.raises(InputError, match="na=-99"):
        rw.read(write(pd.DataFrame(counts).to_csv(index=False)), rest=True)
