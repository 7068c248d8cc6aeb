import numpy as np

import rocwise as rw


def examples(name):
    random = np.random.default_rng(0)
    truth = np.arange(80) % 5 == 0
    a, b = (
        rw.roc(truth, random.normal(truth), name=name),
        rw.roc(truth, random.normal(truth).round()),
    )
    curves = {curve.name: rw.precision_recall(curve) for curve in (a, b)}
    gains = {curve.name: rw.gain(curve) for curve in (a, b)}
    yield curves[name]
    yield gains[name]
    yield rw.analyse(
        "pr", {"y": truth, name: a.sample.score, "b": b.sample.score}, truth="y", score=[name, "b"]
    )
    yield rw.precision_recall(b, prevalence=0.01, interval="bca", resamples=50)
    yield rw.precision_recall(rw.roc([1, 0, 0], [np.inf, 1, -np.inf], name=name))
