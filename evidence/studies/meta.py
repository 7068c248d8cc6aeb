"""Meta-analyses of 5 to 40 studies."""

from dataclasses import replace

import numpy as np
from matplotlib.path import Path
from scipy.stats import chi2

import rocwise as rw

from ..reviews import Areas, Tables
from ..simulation import COVERAGE, Outcome, Study, covers, rejects, within

TABLES = [
    Tables(count, *population)
    for count in (5, 10, 20)
    for population in [
        ((0.8, 0.85), (0.6, 0.6), -0.5, 60),
        ((0.85, 0.75), (1.2, 0.6), -0.8, 150),
        ((0.75, 0.9), (0.2, 0.3), 0.3, 60),
        ((0.93, 0.96), (0.6, 0.9), -0.3, 25),
    ]
]
AREAS = [
    Areas(count, *population)
    for count in (5, 10, 20)
    for population in [(0.75, 0.3, 80), (0.75, 0.1, 80), (0.88, 0.4, 50), (0.8, 0.5, 300)]
]
JUDGED_TABLES = [
    Tables(6, (0.82, 0.8), (0.7, 0.5), -0.4, 45),
    Tables(9, (0.95, 0.9), (0.5, 1.0), -0.2, 20),
    Tables(14, (0.7, 0.93), (0.15, 0.4), 0.0, 90),
    Tables(24, (0.88, 0.72), (0.9, 0.8), -0.6, 50),
    Tables(40, (0.76, 0.87), (0.5, 0.9), -0.3, 120),
]
JUDGED_AREAS = [
    Areas(4, 0.72, 0.25, 120),
    Areas(8, 0.85, 0.15, 60),
    Areas(15, 0.9, 0.5, 90),
    Areas(22, 0.78, 0.35, 200),
    Areas(35, 0.7, 0.2, 70),
]


def _holds(outline, rates):
    point = 1 - rates[1], rates[0]
    return Outcome(COVERAGE, bool(Path(np.column_stack(outline)).contains_point(point)))


def _predicts(found, pooled, new):
    return within(*found.prediction, new, pooled.value)


def pooled(setting, random):
    found = rw.meta_analysis(**setting.draw(random))
    (se, sp), new = setting.rates, setting.true_rates(random, 1)[:, 0]
    spreads, textbook = found.heterogeneity, found._conventional()
    return {
        "Pooled sensitivity": covers(found.sensitivity, se),
        "(Pooled sensitivity: Wald's interval)": covers(textbook.sensitivity, se),
        "Pooled specificity": covers(found.specificity, sp),
        "Pooled positive likelihood ratio": covers(found.lr_positive, se / (1 - sp)),
        "Pooled negative likelihood ratio": covers(found.lr_negative, (1 - se) / sp),
        "Pooled odds ratio": covers(found.dor, se * sp / ((1 - se) * (1 - sp))),
        "Area under the summary curve": covers(found.auc, setting.true_auc),
        "(Area under the summary curve: delta method)": covers(textbook.auc, setting.true_auc),
        "Confidence region": _holds(found.confidence_region(), setting.rates),
        "Prediction of sensitivity": _predicts(spreads["sensitivity"], found.sensitivity, new[0]),
        "Prediction of specificity": _predicts(spreads["specificity"], found.specificity, new[1]),
        "Prediction region": _holds(found.prediction_region(), new),
    }


def covariates(setting, random):
    group = np.arange(setting.count) % 2
    step = 3.5 * np.hypot(np.mean(setting.sds), 0.4) / np.sqrt(setting.count)
    null, other = (
        rw.meta_analysis(**setting.draw(random, shift), covariate=group).regression
        for shift in (0.0, step * (group - 0.5))
    )
    return {
        "Covariate of a meta-analysis": rejects(null.p, other.p),
        "(Covariate of a meta-analysis: chi-square)": rejects(
            *(chi2.sf(each.statistic, each.df) for each in (null, other))
        ),
        "Covariate's effect": covers(null.effects["1 − 0"].sensitivity, 0),
        "Sensitivity of a group of studies": covers(null.groups["0"].sensitivity, setting.rates[0]),
    }


def funnels(setting, random):
    trend = 5 * np.hypot(np.mean(setting.sds), 0.4) / np.sqrt(setting.count)
    both = [rw.meta_analysis(**setting.draw(random, trend=x)).funnel for x in (0.0, trend)]
    return {
        "Funnel asymmetry": rejects(*(each.p for each in both)),
        "(Funnel asymmetry: Deeks' least squares)": rejects(*(each.deeks.p for each in both)),
    }


def areas(setting, random):
    auc, se = setting.draw(random)
    found, new = rw.pooled_auc(auc, se=se), setting.true_aucs(random, 1)[0]
    textbook = found._conventional()
    return {
        "Pooled AUC": covers(found.auc, setting.auc),
        "(Pooled AUC: Wald's interval)": covers(textbook.auc, setting.auc),
        "Prediction of an AUC": _predicts(found, found.auc, new),
        "(Prediction of an AUC: Higgins' interval)": _predicts(textbook, found.auc, new),
    }


def equal_areas(setting, random):
    draws = (each.draw(random) for each in (setting, replace(setting, sd=0.25)))
    found = (rw.pooled_auc(auc, se=se).heterogeneity_p for auc, se in draws)
    return {"Heterogeneity of AUCs": rejects(*found)}


_FOR_TESTS = [TABLES[i] for i in (4, 5, 7, 9)]
STUDIES = [
    Study("pooled", TABLES, pooled, 1000, JUDGED_TABLES),
    Study("covariates", _FOR_TESTS, covariates, 1000, JUDGED_TABLES[1:4:2]),
    Study("funnels", _FOR_TESTS, funnels, 1000, JUDGED_TABLES[2:4]),
    Study("areas", AREAS, areas, 2000, JUDGED_AREAS),
    Study(
        "equal areas",
        [Areas(k, 0.8, 0, n) for k in (5, 20) for n in (40, 200)],
        equal_areas,
        2000,
        [Areas(7, 0.75, 0, 60), Areas(25, 0.85, 0, 110)],
    ),
]
