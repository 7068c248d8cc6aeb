"""Simulated rows, and the check that an engine says what memory says."""

import numpy as np
import pyarrow as pa
import pytest

import rocwise as rw
from rocwise.render.serialization import to_json


def study(n=4000, seed=0, prevalence=0.3, **more):
    random = np.random.default_rng(seed)
    y = random.random(n) < prevalence
    a = random.normal(1.2 * y)
    columns = {
        "y": y.astype(np.int8),
        "a": a,
        "b": (a + random.normal(0.2 * y)).round(3),
        "rating": np.clip((a + random.normal(size=n)).round(), -2, 3).astype(np.int8),
        "w": random.lognormal(size=n),
        "k": random.integers(0, 4, n),
        "site": random.choice(["north", "south", "o'east"], n, p=[0.6, 0.3, 0.1]),
    }
    return pa.table(columns | {name: make(random, columns) for name, make in more.items()})


def with_gaps(random, values, share=0.02):
    return pa.array(values, mask=random.random(len(values)) < share)


def assert_same(found, expected, where="result"):
    """Two nests of JSON are equal, their numbers within 1e-10."""
    if isinstance(expected, dict):
        assert list(found) == list(expected), where
        for key in expected:
            assert_same(found[key], expected[key], f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{where}[{place}]")
    elif isinstance(expected, float):
        assert abs(found - expected) <= 1e-10 * max(1, abs(expected)), (where, found, expected)
    else:
        assert found == expected, where


def same_curve(frame, table, *columns, **options):
    found, expected = (rw.roc(*columns, data=data, **options) for data in (frame, table))
    assert_same(found.to_dict(), expected.to_dict())
    precisions = (rw.precision_recall(curve).average_precision for curve in (found, expected))
    assert_same(*map(to_json, precisions))
    return found, expected


def same_error(frame, table, function, *columns, **options):
    messages = []
    for data in (frame, table):
        with pytest.raises(rw.InputError) as error:
            function(*columns, data=data, **options)
        messages.append(str(error.value))
    assert messages[0] == messages[1]
