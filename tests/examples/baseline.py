import numpy as np

import rocwise as rw


def examples(name):
    random = np.random.default_rng(0)
    truth, age = np.array([name, "b", "c"] * 20), random.normal(50, 10, 60)
    age[:4] = np.nan
    columns = {name: age, "mass": random.normal(70, 9, 60), "site": random.choice([name, "b"], 60)}
    yield rw.describe(truth, columns, mean="mass")
    columns |= {"empty": np.full(60, np.nan)}
    yield rw.describe(truth, columns, positive=name, negative="b", weights=random.random(60))
