import numpy as np
import pytest
from scipy.special import expit

import rocwise as rw
from rocwise.methods.risk import loess
from rocwise.methods.risk.outcomes import Outcomes

SHAPES = {
    "even": lambda random, n: random.random(n),
    "rare": lambda random, n: expit(random.normal(-6, 2, n)),
    "many magnitudes": lambda random, n: expit(random.normal(-15, 8, n)),
    "two peaks": lambda random, n: expit(random.normal(0, 8, n)),
    "narrow": lambda random, n: 0.5 + 1e-7 * random.random(n),
    "rounded": lambda random, n: random.beta(1, 5, n).round(2),
    "five values": lambda random, n: random.choice([0, 0.1, 0.3, 0.35, 1], n),
    "mostly one value": lambda random, n: np.where(random.random(n) < 0.85, 0.1, random.random(n)),
}


def local_fit(x, y, at, span, degree):
    distance = np.abs(x - at)
    reach = np.sort(distance)[int(span * len(x) + 1e-5) - 1]
    if reach == 0:
        return y[distance == 0].mean()
    root = np.sqrt(np.clip(1 - (distance / reach) ** 3, 0, 1) ** 3)
    terms = np.vander((x - at) / reach, degree + 1) * root[:, None]
    return np.linalg.lstsq(terms, y * root)[0][-1]


def drawn(shape, n):
    random = np.random.default_rng(0)
    risk = SHAPES[shape](random, n)
    return random.random(n) < np.sqrt(risk) * 0.8 + 0.1, risk


@pytest.mark.parametrize(("span", "degree"), [(0.75, 2), (2 / 3, 1), (0.2, 2), (1, 2)])
@pytest.mark.parametrize("shape", SHAPES)
def test_equals_a_weighted_regression_at_every_risk(shape, span, degree, monkeypatch):
    monkeypatch.setattr(loess, "_BATCH", 16)
    truth, risk = drawn(shape, 300)
    found = rw.calibration(rw.roc(truth, risk), span=span, degree=degree)
    expected = [local_fit(risk, truth, at, span, degree) for at in found.risks]
    assert found.smoothed == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("shape", ["even", "rare", "two peaks"])
def test_keeps_its_digits_on_many_rows(shape):
    truth, risk = drawn(shape, 50_000)
    found = rw.calibration(rw.roc(truth, risk), span=0.75)
    points = np.linspace(0, len(found.risks) - 1, 9).astype(int)
    expected = [local_fit(risk, truth, at, 0.75, 2) for at in found.risks[points]]
    assert found.smoothed[points] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("shape", ["even", "rare", "five values", "mostly one value"])
def test_the_kernel_behind_the_band_gives_the_same_fit(shape):
    outcomes = Outcomes.of(rw.roc(*drawn(shape, 200)).sample)
    smoother = loess.Loess(outcomes, 0.75, 2)
    kernel = smoother.kernel(np.arange(len(outcomes.risk)))
    assert kernel @ outcomes.events == pytest.approx(smoother.fitted, abs=1e-7)
