import signal
import threading
from datetime import date
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rocwise as rw
from rocwise import InputError
from rocwise.engines.database import connect, fetch


@pytest.fixture
def save(tmp_path):
    def save(columns, name="a[1]'.parquet"):
        pq.write_table(pa.table(columns), tmp_path / name)
        return tmp_path / name

    return save


def test_numbers_keep_their_types_and_exact_values(save):
    columns = {
        "big": pa.array([2**53 + 1, None, 2**53]),
        "unsigned": pa.array([2**64 - 1, 0, 1], pa.uint64()),
        "single": pa.array([0.1, None, float("nan")], pa.float32()),
        "flag": pa.array([True, None, False]),
        "money": pa.array([Decimal("1.234"), Decimal("987.000"), None]),
    }
    data = rw.read(save(columns), columns, numeric=columns)
    for name in ("big", "unsigned", "flag"):
        assert data[name].tolist() == columns[name].to_pylist()
    assert (data["single"].dtype, data["single"][0]) == (np.float32, np.float32(0.1))
    assert data.missing["single"] == {"empty": 1, "NaN": 1}
    assert data["money"][:2].tolist() == [1.234, 987]
    assert data.to_polars()["flag"].to_list() == [True, None, False]
    assert data.to_pandas()["flag"].dtype == "boolean"


def test_labels_and_text_are_read_as_in_any_file(save):
    columns = {
        "nested": [{"y": 1, "z": [2]}] * 3,
        'it\'s "y"': pa.array(["Poor", None, "poor "]).dictionary_encode(),
        "truth": [1.0, float("nan"), 0.0],
        "day": [date(2020, 1, 2)] * 3,
        "score": ["0,5", "<0,1", "NA"],
    }
    data = rw.read(save(columns), ['IT\'S "Y"', "truth", "day", "score"], labels=["truth"])
    assert data['IT\'S "Y"'].tolist() == ["Poor", None, "Poor"]
    assert data["truth"].tolist() == [1, None, 0]
    assert data["day"][0] == "2020-01-02"
    np.testing.assert_allclose(data["score"], [0.5, 0.1, np.nan])


def test_names_that_differ_only_by_case_must_be_given_exactly(save):
    path = save({"Score": [1], "score": [2]})
    assert rw.read(path, ["score"])["score"].tolist() == [2]
    with pytest.raises(InputError, match="could be 'Score'"):
        rw.read(path, ["SCORE"])


def test_parts_keep_their_type_when_one_is_all_null(save, tmp_path):
    save({"s": pa.array([None], pa.null())}, "1.parquet")
    save({"s": pa.array([0.1, -9.9], pa.float32())}, "2.parquet")
    data = rw.read(tmp_path / "*.parquet", ["s"], na=[-9.9])
    assert (data["s"].dtype, data.missing) == (np.float32, {"s": {"empty": 1, "-9.9": 1}})


def test_the_database_never_fetches_extensions():
    query = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    with connect() as connection:
        assert connection.sql(query).fetchall() == [("false",), ("false",)]


def test_ctrl_c_interrupts_a_running_query(request):
    finished = []
    # A run that was started in the background inherits an ignored SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    class Watched:
        def __init__(self, relation):
            self.relation = relation

        def fetchnumpy(self):
            threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
            finished.append(self.relation.fetchnumpy())

    with connect() as connection, pytest.raises(KeyboardInterrupt):
        fetch(
            connection, Watched(connection.sql("SELECT sum(hash(i)) FROM range(3e9::BIGINT) r(i)"))
        )
    assert not finished
