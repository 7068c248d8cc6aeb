import numpy as np

import rocwise as rw


def examples(name):
    random = np.random.default_rng(0)
    score = random.normal(size=80)
    ends = random.exponential([np.full(80, 2), np.exp(-score), np.full(80, 3)])
    time, status = ends.min(axis=0), ends.argmin(axis=0)
    c = rw.concordance(time, status, score, cause=1, method="uno", tau=1, name=name)
    curves = rw.time_roc(time, status, score, cause=1, horizon=[0.2, 0.5], name=name)
    yield c
    yield curves
    yield curves.curves[0.5]
    yield rw.time_brier(time, status, 1 / (2 + np.exp(-score)), cause=1, horizon=0.5, name=name)
    yield rw.incident_roc(time, status == 1, score, method="ranks", name=name)
    yield rw.incident_roc(time, status == 1, score, horizon=0.5, name=name)
    yield rw.incident_roc(time, status == 1, score, horizon=0.5, method="cox", name=name)
    data = {"time": time, "event": status, name: score, "b": score.round()}
    columns = {"time": "time", "event": "event", "score": [name, "b"]}
    yield rw.analyse("survival", data, **columns, cause=1, horizon=0.5, threshold=0)
