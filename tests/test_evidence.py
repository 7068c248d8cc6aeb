"""A quick, seeded share of the simulations behind the manual's page of evidence."""

import numpy as np
import pytest
from scipy import stats

from evidence.simulation import (
    GOOD_COVERAGE,
    MOST_FALSE_POSITIVES,
    families,
    studies_of,
    trials,
)

RUNS = 100
STUDIES = [
    pytest.param(study, id=f"{family}: {study.name}")
    for family in families()
    for study in studies_of(family)
]


@pytest.mark.parametrize("study", STUDIES)
def test_defaults_do_not_fall_clearly_short_of_their_aims(study):
    """Pooling a few runs of each setting finds a broken method, but no subtle fault."""
    random, pooled = np.random.default_rng(0), {}
    for place in np.linspace(0, len(study.settings) - 1, RUNS).round().astype(int):
        trials(study, study.settings[place], random, 1, pooled)
    for statistic, outcomes in pooled.items():
        hits = [outcome.hit for outcome in outcomes if outcome.hit is not None]
        assert hits, statistic
        if not statistic.startswith("("):
            is_interval = outcomes[0].kind == "coverage"
            errors = hits.count(not is_interval)
            allowed = 1 - GOOD_COVERAGE if is_interval else MOST_FALSE_POSITIVES
            assert stats.binom.sf(errors - 1, len(hits), allowed) > 1e-3, (
                statistic,
                errors,
                len(hits),
            )
