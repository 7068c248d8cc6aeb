"""A simulated study of three markers in two cohorts, with gaps, and a rapid test."""

import numpy as np
import pandas as pd

MARKERS = {"ast": "higher", "albumin": "lower", "ratio": "higher"}
CLASSES = {"positive": "HCV", "missing": "drop"}


def patients(size=240, seed=0):
    random, row = np.random.default_rng(seed), np.arange(size)
    ill = random.random(size) < 0.35
    ct = random.uniform(15, 37, size)

    def rapid(limit):
        called = np.where(ill, ct + random.normal(0, 3, size) < limit, random.random(size) < 0.05)
        calls = np.where(called, "Positive", "Negative")
        return np.where(random.random(size) < 0.04, "Invalid", calls)

    ranges = np.select([ct < 25, ct <= 30], ["<25", "25-30"], ">30")
    return pd.DataFrame(
        {
            "group": np.where(row == 7, None, np.where(ill, "HCV", "Donor")),
            "site": np.where(row == 11, None, np.where(row % 5 < 3, "Leeds", "York")),
            "age": random.integers(15, 80, size),
            "sex": random.choice(["female", "male"], size),
            "ast": np.exp(random.normal(3.2 + 0.7 * ill, 0.45)).round(1),
            "albumin": np.where(row % 29 == 3, np.nan, random.normal(42 - 4 * ill, 4).round(1)),
            "ratio": random.lognormal(0.5 * ill),
            "weight": np.where(ill, 1.0, 4.0) * random.uniform(0.5, 2, size),
            "rapid": rapid(31),
            "other": rapid(27),
            "ct": np.where(ill, ranges, None),
        }
    )
