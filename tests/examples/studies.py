import numpy as np

import rocwise as rw


def examples(name):
    random = np.random.default_rng(0)
    risk = random.random(80)
    truth = random.random(80) < risk
    curves = rw.roc_curves(truth, {name: risk, "b": risk.round(1)}, by=np.arange(80) % 2)
    yield rw.study(curves, prevalence=0.1, resamples=50)
    yield rw.study(curves.curves[name], threshold=0.3, risk=True)
    calls = np.where(np.arange(80) < 3, "equivocal", np.where(risk > 0.5, "positive", "negative"))
    yield rw.study(rw.confusion(truth, calls, name=name), by=np.where(truth, risk > 0.7, None))
    yield rw.study(
        rw.roc_curves(truth, {name: risk, "b": random.normal(truth)}),
        data={"age": random.integers(20, 80, 80)},
        describe="age",
        combine=True,
        cohort=np.arange(80) % 2,
        derivation=0,
        resamples=50,
    )
