"""A quick, seeded share of the simulations behind the manual's page of evidence."""

from collections import defaultdict
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import rocwise as rw
from evidence.aims import GOOD_COVERAGE, MOST_FALSE_POSITIVES
from evidence.simulation import COVERAGE, families, studies_of

RUNS = 100
STUDIES = [
    pytest.param(study, id=f"{family}: {study.name}")
    for family in families()
    for study in studies_of(family)
]


@pytest.mark.parametrize("study", STUDIES)
def test_defaults_do_not_fall_clearly_short_of_their_aims(study):
    """Pooling a few runs of each design setting finds a broken method, but no subtle fault."""
    random, pooled = np.random.default_rng(0), defaultdict(list)
    for place in np.linspace(0, len(study.design) - 1, RUNS).round().astype(int):
        with suppress(rw.InputError):
            for statistic, outcome in study.trial(study.design[place], random).items():
                pooled[statistic].append(outcome)
    assert max(map(len, pooled.values())) > 0.9 * RUNS
    for statistic, outcomes in pooled.items():
        hits = [outcome.hit for outcome in outcomes if outcome.hit is not None]
        assert hits, statistic
        if not statistic.startswith("("):
            is_interval = outcomes[0].kind == COVERAGE
            errors = hits.count(not is_interval)
            allowed = 1 - GOOD_COVERAGE if is_interval else MOST_FALSE_POSITIVES
            chance = stats.binom.sf(errors - 1, len(hits), allowed)
            assert chance > 1e-3, (statistic, errors, len(hits))
