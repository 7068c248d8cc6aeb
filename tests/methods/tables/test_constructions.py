"""Each interval of a table against its formula, and the conventional switch."""

import numpy as np
import pytest
from scipy import special, stats

import rocwise as rw
from rocwise.core.metrics import METRICS

Z = stats.norm.ppf(0.975)
SIDES = np.array([-1, 1])


def limits(estimate):
    return np.array([estimate.low, estimate.high])


def wilson(p, n, z=Z):
    return (2 * n * p + z**2 + SIDES * z * np.sqrt(z**2 + 4 * n * p * (1 - p))) / (2 * (n + z**2))


def exact(count, size):
    return tuple(stats.binomtest(count, size).proportion_ci())


def methods_text(result):
    return " ".join(method.text for method in result.view().methods)


def centres(icc=0.1, clusters=12, size=20, seed=0):
    """Centres with as many cases as controls each."""
    random = np.random.default_rng(seed)
    cluster, truth = np.arange(clusters).repeat(2 * size), np.tile([0, 1], clusters * size) == 1
    shared = random.normal(0, icc**0.5, clusters)[cluster]
    return truth, truth + shared + random.normal(0, (1 - icc) ** 0.5, len(truth)), cluster


@pytest.mark.parametrize("prevalence", [None, 0.03])
@pytest.mark.parametrize("counts", [(56, 6, 23, 78), (3, 4, 6, 13)])
def test_one_command_gives_the_methods_that_medcalc_documents(cli, counts, prevalence):
    tp, fn, fp, tn = counts
    m, n = tp + fn, fp + tn
    se, sp, p = tp / m, tn / n, prevalence or m / (m + n)
    given = ["--tp", tp, "--fn", fn, "--fp", fp, "--tn", tn]
    given += ["--prevalence", prevalence] if prevalence else []
    found = cli("table", *given, "--conventional", "--interval", "exact", "--json").only
    positive = SIDES * Z * np.sqrt((1 - se) / (se * m) + sp / ((1 - sp) * n))
    negative = SIDES * Z * np.sqrt(se / ((1 - se) * m) + (1 - sp) / (sp * n))
    expected = {
        "sensitivity": exact(tp, m),
        "specificity": exact(tn, n),
        "lr_positive": se / (1 - sp) * np.exp(positive),
        "lr_negative": (1 - se) / sp * np.exp(negative),
        "ppv": special.expit(np.log(se * p / ((1 - sp) * (1 - p))) + positive),
        "npv": special.expit(np.log(sp * (1 - p) / ((1 - se) * p)) + negative),
    }
    if not prevalence:
        expected |= {"accuracy": exact(tp + tn, m + n), "prevalence": exact(m, m + n)}
    for key, each in expected.items():
        assert (found[key]["low"], found[key]["high"]) == pytest.approx(tuple(each)), key
    for key, complement in (("fdr", "ppv"), ("false_omission_rate", "npv")):
        assert found[key]["low"] == pytest.approx(1 - found[complement]["high"])


def test_an_empty_cell_pads_only_what_has_no_conventional_interval():
    counts = {"tp": 18, "fn": 7, "fp": 0, "tn": 40, "conventional": True, "interval": "exact"}
    table, stated = rw.two_by_two(**counts), rw.two_by_two(**counts, prevalence=0.01)
    assert limits(table.lr_negative) == pytest.approx(
        0.28 * np.exp(SIDES * Z * (1 / 7 - 1 / 25) ** 0.5)
    )
    assert limits(table.ppv) == pytest.approx(exact(18, 18))
    odds = (18.5 / 26) / (0.5 / 41) / np.exp(Z * (1 / 18.5 - 1 / 26 + 1 / 0.5 - 1 / 41) ** 0.5) / 99
    assert limits(stated.ppv) == pytest.approx([odds / (1 + odds), 1])
    assert "0.5 was added" in methods_text(stated)


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("conventional", [False, True])
@pytest.mark.parametrize("interval", ["wilson", "exact"])
def test_the_samples_prevalence_is_taken_as_known_only_to_match_medcalc_and_a_note_says_so(
    conventional, prevalence, interval
):
    curve = rw.roc(*centres()[:2], conventional=conventional)
    options = {"prevalence": prevalence, "interval": interval}
    table = rw.at_threshold(curve, 0.5, **options)
    as_medcalc = conventional and prevalence is None and interval == "exact"
    for result in (table, rw.likelihood_ratios(curve, **options)):
        assert ("prevalence-taken-as-known" in {note.code for note in result.notes}) == as_medcalc
    assert (table.ppv.method == "mercaldo") == (as_medcalc or bool(conventional and prevalence))


def test_only_a_table_of_scores_has_a_dot_plot():
    truth, score, _ = centres()
    curve = rw.roc(truth, score)
    assert "cut-off" in rw.at_threshold(curve, 0.5).charts()["dots"]().caption
    assert "cut-off" in rw.cutpoint(curve).charts()["dots"]().caption
    assert "dots" not in rw.confusion(truth, score > 0.5).charts()


@pytest.mark.parametrize("count", [2, 3, 4, 17])
def test_the_p_value_of_exact_limits_agrees_with_them_at_small_counts(count):
    tables = [rw.two_by_two(tp=x, fn=20 - x, fp=5, tn=5, interval="exact") for x in (count, 10)]
    for pair in (tables, tables[::-1]):
        found = rw.compare(*pair, level=1 - rw.compare(*pair).p).difference
        assert np.abs(limits(found)).min() == pytest.approx(0, abs=1e-9)


def test_a_clustered_proportion_takes_its_effective_size_and_degrees_of_freedom():
    truth, score, cluster = centres()
    curve = rw.roc(truth, score, cluster=cluster)
    by_centre = (score >= 0.5)[truth].reshape(12, 20).mean(axis=1)
    p, variance = by_centre.mean(), by_centre.var(ddof=1) / 12
    rows = 240 / (1 + 19 * curve.sample.rows.icc)
    ratio, informative = rows * variance / (p * (1 - p)), 4 * rows * p * (1 - p)
    size = rows / max(ratio, (informative * ratio + 10) / (informative + 10))
    t = stats.t.ppf(0.975, 1 / (1 / 11 - 1 / (rows - 1)))
    own, textbook = (rw.at_threshold(curve, 0.5, conventional=x).sensitivity for x in (False, True))
    assert (own.method, textbook.method) == ("effective-wilson", "deff-wilson")
    assert limits(own) == pytest.approx(wilson(p, size, t))
    assert limits(textbook) == pytest.approx(wilson(p, p * (1 - p) / variance))


def test_large_clusters_of_labels_count_for_their_rows():
    truth, score, cluster = centres(icc=0.0, clusters=30, size=100)
    grades = np.digitize(score, [0, 1])
    for columns, key in [((truth, score >= 0.5), "sensitivity"), ((grades, 2 * truth), "accuracy")]:
        found = getattr(rw.confusion(*columns, cluster=cluster), key)
        assert np.diff(limits(found)) == pytest.approx(2 * 2.05 * found.se, rel=0.05)


@pytest.mark.parametrize("power", [0, 1, 2])
@pytest.mark.parametrize("counts", [np.array([[12, 3, 0], [2, 9, 1], [0, 4, 8]]), 5 * np.eye(3)])
def test_kappas_interval_is_wilsons_for_the_disagreement_even_where_there_is_none(power, counts):
    n = counts.sum()
    gaps = np.abs(np.subtract.outer(range(3), range(3))) / 2
    weights = np.where(gaps > 0, gaps**power, 0)

    def disagreements(cells):
        cells = cells / cells.sum()
        return np.sum(weights * cells), cells.sum(1) @ weights @ cells.sum(0)

    padded = (counts + 2 / 9) / (n + 2)
    steps = 1e-6 * np.eye(9).reshape(9, 3, 3)
    slopes = [
        np.divide(*disagreements(padded + h)) - np.divide(*disagreements(padded - h)) for h in steps
    ]
    d, e = disagreements(padded)
    size = n * d * (1 - d) / (e**2 * padded.ravel() @ (np.array(slopes) / 2e-6) ** 2)
    (observed, chance), t = disagreements(counts), stats.t.ppf(0.975, n - 1)
    table = rw.confusion(*np.indices((3, 3)).reshape(2, -1), counts=counts.ravel())
    found = [table.kappa, table.kappa_linear, table.kappa_quadratic][power]
    assert found.method == "kappa-wilson"
    assert limits(found) == pytest.approx(1 - wilson(observed, size, t)[::-1] / chance)


def results(conventional, clustered):
    truth, score, cluster = centres(size=4)
    design = {"cluster": cluster if clustered else None, "conventional": conventional}
    curve = rw.roc(truth, score, **design)
    calls = np.array(["neg", "equivocal", "pos"])[np.digitize(score, [0.3, 0.7])]
    yield rw.at_threshold(curve, 0.5, prevalence=0.1)
    yield rw.likelihood_ratios(curve, [0, 1])
    yield rw.confusion(truth, calls, **design)
    yield rw.confusion(np.digitize(score, [0, 1]), 2 * truth, **design)
    yield rw.agreement(truth, calls, **design)
    yield rw.cutpoint(curve, resamples=50)
    yield rw.grey_zone(curve, resamples=50)


@pytest.mark.parametrize("clustered", [False, True])
def test_the_switch_is_inherited_and_leaves_only_published_methods(clustered):
    for own, textbook in zip(results(False, clustered), results(True, clustered), strict=True):
        assert own._conventional().to_dict() == textbook.to_dict() != own.to_dict()
        assert own._main_estimates().keys() == textbook._main_estimates().keys()
        assert own._main_estimates() != textbook._main_estimates()
        assert "rocwise" not in methods_text(textbook)
        assert "rocwise" in methods_text(own) or not clustered


def test_a_table_can_leave_its_curves_convention():
    truth, score, _ = centres()
    plain, textbook = (rw.roc(truth, score, conventional=x) for x in (False, True))
    found = rw.at_threshold(textbook, 0.5, conventional=False)
    assert found.to_dict() == rw.at_threshold(plain, 0.5).to_dict()


@pytest.mark.parametrize("key", ["youden", "kappa", "mcc", "f1", "f2"])
def test_other_conventional_intervals_are_walds(key):
    counts = np.array([56.0, 6, 23, 78])
    slopes = np.array(
        [METRICS[key](*counts + h) - METRICS[key](*counts - h) for h in np.eye(4) / 1e4]
    )
    found = getattr(rw.two_by_two(tp=56, fn=6, fp=23, tn=78, conventional=True), key)
    assert limits(found) == pytest.approx(
        found.value + SIDES * Z * 5e3 * (counts @ slopes**2) ** 0.5
    )


def test_conventional_comparisons_are_mcnemars_or_with_clusters_walds():
    truth, score, cluster = centres()
    other = score + np.random.default_rng(1).normal(size=len(truth))
    gaps = ((score >= 0.5) * 1 - (other >= 0.5))[truth]
    expected = [
        abs(gaps.sum()) / np.sqrt(np.abs(gaps).sum()),
        abs(gaps.mean()) / stats.sem(gaps.reshape(12, 20).mean(axis=1)),
    ]
    for design, z in zip([None, cluster], expected, strict=True):
        curves = (rw.roc(truth, s, cluster=design, conventional=True) for s in (score, other))
        found = rw.compare(*(rw.at_threshold(curve, 0.5) for curve in curves))
        assert found.p == pytest.approx(2 * stats.norm.sf(z))
