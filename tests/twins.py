"""Slow, obvious versions of what the fast paths compute."""

import numpy as np


def wins(truth, score):
    """1 where a positive (rows) outranks a negative (columns), and one half where they tie."""
    truth, score = np.asarray(truth, bool), np.asarray(score)
    cases, controls = score[truth][:, None], score[~truth][None]
    return (cases > controls) + (cases == controls) / 2


def auc(truth, score, weights=None):
    truth = np.asarray(truth, bool)
    w = np.ones(len(truth)) if weights is None else np.asarray(weights, float)
    return w[truth] @ wins(truth, score) @ w[~truth] / (w[truth].sum() * w[~truth].sum())


def delong_variance(truth, score):
    table = wins(truth, score)
    return sum(table.mean(axis).var(ddof=1) / table.shape[1 - axis] for axis in (0, 1))


def average_precision(truth, score):
    truth, score = np.asarray(truth, bool), np.asarray(score)
    return np.mean([truth[score >= own].mean() for own in score[truth]])


def derivatives(statistic, weights, step=1e-6):
    """`figure(weights)`'s derivative by each weight."""
    nudges = step * np.eye(len(weights))
    return np.array([statistic(weights + d) - statistic(weights - d) for d in nudges]) / (2 * step)
