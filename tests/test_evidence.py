"""A quick, seeded share of the simulations behind the manual's page of evidence."""

from collections import defaultdict, namedtuple
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import rocwise as rw
from evidence import page, results
from evidence.aims import GOOD_COVERAGE, MOST_FALSE_POSITIVES, verdicts
from evidence.simulation import COVERAGE, Study, families, rejects, simulate, studies_of, within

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


def test_the_page_and_the_readme_say_what_the_run_found():
    by_name = page.passages()
    for path in page.PAGES:
        text = path.read_text(encoding="utf-8")
        assert page.filled(text, by_name) == text, "run python -m evidence.page"


@pytest.mark.parametrize("family", families())
def test_the_kept_results_are_of_every_judging_setting_at_its_fixed_size(family):
    found = {(x.setting, x.runs) for x in results.load(family)}
    for study in studies_of(family):
        assert study.judged
        assert not set(map(str, study.judged)) & set(map(str, study.design)), study.name
        assert {(str(setting), study.runs) for setting in study.judged} <= found, study.name


def normal_mean(setting, random):
    mean, reach = random.normal(), 1.96 * setting.stretch
    if mean > 3:
        raise rw.InputError("refused")
    p = [2 * stats.norm.sf(abs(mean + shift)) for shift in (0, 2)]
    return {
        "Mean": within(np.nan if mean < -3 else mean - reach, mean + reach, 0, mean),
        "Test": rejects(*(x * setting.stretch**6 for x in p)),
        "(Test: z)": rejects(*p),
    }


@pytest.mark.parametrize(("stretch", "valid", "holds"), [(0.8, 0, 0), (1, 1, 1), (1.4, 1, 0)])
def test_an_interval_or_a_test_misses_if_it_is_too_bold_or_too_timid(stretch, valid, holds):
    setting = namedtuple("Setting", "stretch per_class")(stretch, 200)
    interval, test, _ = verdicts(simulate(Study("mean", [], normal_mean), setting, 3000))
    assert (interval.is_valid, interval.holds) == (test.is_valid, test.holds) == (valid, holds)
    (found,) = interval.findings
    assert found.width == pytest.approx(stretch, rel=0.06)
    assert (found.runs, 0 < found.refused < 15, 0 < found.undefined < 15) == (3000, True, True)
