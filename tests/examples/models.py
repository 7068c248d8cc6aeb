import numpy as np

import rocwise as rw


def examples(name):
    random = np.random.default_rng(0)
    truth = np.arange(90) % 3 == 0
    markers = {name: random.lognormal(truth), "site": random.choice([name, "b", "c"], 90)}
    yield rw.combine(truth, markers, log=name, resamples=50, name=name)
    yield rw.combine(truth, markers, cluster=np.arange(90) // 3, resamples=50)
    yield rw.combine(truth, {name: 1e-9 * (truth + random.random(90) / 2)}, resamples=20)
