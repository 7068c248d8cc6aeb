import numpy as np
import pandas as pd
import pytest

import rocwise as rw
from rocwise import InputError

RANDOM = np.random.default_rng(3)
ILL, WELL = (RANDOM.normal(mean, 1, size).round(2) for mean, size in ((6, 14), (5, 9)))
BOTH = pd.DataFrame({"ill": ILL[:9], "well": WELL})
STUDIES = pd.DataFrame(RANDOM.integers(3, 60, (6, 4)), list("ABCDEF"), ["tp", "fn", "fp", "tn"])


def values(data, name):
    return data[name][~data.column(name).absent].tolist()


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("digits", [2, 12])
@pytest.mark.parametrize(
    "rows", [["mean", "std"], ["min", "max", "median", "mean", "std"], ["count", "mean", "sem"]]
)
def test_statistics_under_the_table_are_skipped(write, rows, digits, named):
    table = pd.concat([BOTH, BOTH.agg(rows).round(digits)])
    data = rw.read(write(table.to_csv(index=named)), ["ill", "well"])
    assert (values(data, "ill"), values(data, "well")) == (ILL[:9].tolist(), WELL.tolist())
    assert data.notes[-1].code == "summary-rows"


def test_columns_of_unequal_length_may_each_end_in_their_own(write):
    columns = {
        x: pd.Series([*y, y.mean(), y.std(ddof=1)]) for x, y in (("ill", ILL), ("well", WELL))
    }
    data = rw.read(write(pd.DataFrame(columns).to_csv(index=False)), ["ill", "well"])
    assert (values(data, "ill"), values(data, "well")) == (ILL.tolist(), WELL.tolist())


def total(rows, name):
    return rows.sum().to_frame(name).T


@pytest.mark.parametrize(
    "parts",
    [
        [STUDIES, total(STUDIES, "")],
        [total(STUDIES, "All studies"), STUDIES],
        [STUDIES[:3], total(STUDIES[:3], "Subtotal"), STUDIES[3:], total(STUDIES[3:], "Subtotal")],
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_totals_are_skipped_wherever_they_stand(tmp_path, parts, suffix):
    table, path = pd.concat(parts).reset_index(names="study"), tmp_path / f"a.{suffix}"
    getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    data = rw.read(path, list(table), labels=["study"])
    assert (data["study"].tolist(), data["tn"].tolist()) == (list("ABCDEF"), STUDIES.tn.tolist())


def test_a_summary_does_not_become_a_third_class(write):
    rows = "".join(f"{i},{i % 2},{x}\n" for i, x in enumerate(ILL))
    path = write(f"id,y,s\n{rows}\nMean,0.5,{ILL.mean():.1f}\nMax,1,{ILL.max()}\n")
    assert rw.read(path, ["y", "s"], labels=["y"])["s"].tolist() == ILL.tolist()


def test_a_total_that_does_not_add_up_is_asked_about(write):
    table = pd.concat([STUDIES, total(STUDIES[1:], "Total")])
    with pytest.raises(InputError, match=r"line 8 .*'Total'.*delete it"):
        rw.read(write(table.to_csv()), list(STUDIES))


def test_a_match_that_may_be_chance_is_asked_about(write):
    rows = [*BOTH.to_numpy().tolist(), BOTH.mean().round(2).tolist()]
    with pytest.raises(InputError, match=r"line 11 .* the mean of the values above"):
        rw.read(write(pd.DataFrame(rows, columns=list(BOTH)).to_csv(index=False)), list(BOTH))
    moved = pd.DataFrame(rows[::-1], columns=list(BOTH))
    assert rw.read(write(moved.to_csv(index=False)), list(BOTH)).n_read == 10


@pytest.mark.parametrize("labels", [["y"], []])
def test_a_subject_with_an_imputed_mean_or_the_initials_sd_is_data(write, labels):
    rows = "".join(f"{chr(65 + i)}X,{i % 2},{x}\n" for i, x in enumerate(ILL))
    path = write(f"initials,y,s\nSD,0,4.4\n{rows}ZZ,1,{np.r_[4.4, ILL].mean()}\n")
    assert rw.read(path, ["y", "s"], labels=labels).n_read == 16


def test_ordinary_data_lose_no_row(write):
    random = np.random.default_rng(0)
    for _ in range(200):
        size, digits = random.integers(4, 40), random.integers(0, 3)
        table = pd.DataFrame(random.normal(20, 5, (size, 2)).round(digits), columns=["a", "b"])
        assert rw.read(write(table.to_csv(index=False)), ["a", "b"]).n_read == size


@pytest.mark.parametrize(
    "rows",
    [
        {"MW": "mean", "Stabw": "std"},
        {"Gemiddelde": "mean"},
        {"Median": "median", "IQR": lambda x: x.quantile(0.75) - x.quantile(0.25)},
        {"Mean": "mean", "SD": "std", "CV%": lambda x: 100 * x.std() / x.mean()},
        None,
    ],
)
def test_a_closing_block_goes_whole_whatever_its_names(write, rows):
    block = (
        BOTH.describe()
        if rows is None
        else pd.DataFrame({k: BOTH.apply(x) for k, x in rows.items()}).T
    )
    data = rw.read(write(pd.concat([BOTH, block.round(2)]).to_csv()), ["ill", "well"])
    assert values(data, "well") == WELL.tolist()


def test_an_unexplained_name_under_numbered_rows_is_asked_about(write):
    with pytest.raises(InputError, match=r"line 11 .*'Cut-off'"):
        rw.read(write(BOTH.to_csv() + "Cut-off,5,5\n"), ["ill", "well"])


@pytest.mark.parametrize("labels", [["y"], []])
@pytest.mark.parametrize("word", ["M", "N", "Max", "ALL", "Average", "Total", "SD"])
@pytest.mark.parametrize("times", [1, 2, 12])
def test_a_label_that_could_name_a_statistic_loses_no_subject(write, word, times, labels):
    random = np.random.default_rng(times)
    for _ in range(8):
        kind = random.permutation([word] * times + ["other"] * (59 - times)).tolist()
        table = pd.DataFrame(
            {"kind": [*kind, "other"], "y": np.arange(60) % 2, "s": random.integers(1, 6, 60)}
        )
        assert rw.read(write(table.to_csv(index=False)), ["y", "s"], labels=labels).n_read == 60


@pytest.mark.parametrize("asked", [["outcome", "age"], ["age", "weight"]])
@pytest.mark.parametrize("word", ["Average", "Above average", "Total"])
def test_a_class_that_is_named_like_a_statistic_is_a_class(write, word, asked):
    random = np.random.default_rng(0)
    for _ in range(40):
        outcome = random.permutation(["Good", "Poor"] * 12 + [word] * 6)
        ages, weights = random.integers(40, 70, (2, 30))
        table = pd.DataFrame({"outcome": outcome, "age": ages, "weight": weights})
        assert rw.read(write(table.to_csv(index=False)), asked).n_read == 30
