import numpy as np

import rocwise as rw


def examples(name):
    random = np.random.default_rng(0)
    risk = random.random(80)
    truth = random.random(80) < risk
    a, b = rw.roc(truth, risk, name=name), rw.roc(truth, (risk * random.random(80)).round(1))
    found = {curve.name: rw.calibration(curve) for curve in (a, b)}
    both = rw.decision_curve(a, b, thresholds=[0, 0.1, 0.2, 0.3, 0.5])
    moves = rw.reclassification(b, a, categories=[0.2, 0.5])
    yield from found.values()
    yield rw.decision_curve(a, thresholds=0.2, interval="bootstrap", resamples=50)
    yield both
    yield moves
    data = {"y": truth, name: risk, "b": risk.round(1)}
    yield rw.analyse("risk", data, truth="y", score=[name, "b"], thresholds=[0.1, 0.2])
    yield rw.calibration(rw.roc([1, 0, 0], [1, 0.5, 0], name=name))
