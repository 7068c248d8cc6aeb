"""Simulated readers and cases, after Roe and Metz (1997), whose true mean AUCs are known."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

# A score's variance by its source: case, modality × case, reader × case, and the rest.
_CASE, _MODALITY, _READER, _REST = 0.3, 0.2, 0.2, 0.3


@dataclass(frozen=True)
class Drawn:
    """One study as `reader_study`'s arguments, with each modality's truth under each design.

    `algorithm` has each case's score by an algorithm whose true AUC is the first modality's.
    """

    arguments: dict
    for_these_readers: np.ndarray
    for_these_cases: np.ndarray
    algorithm: np.ndarray


@dataclass(frozen=True)
class Panel:
    """`skill` is the variance of a reader's separation of the classes, and of its change."""

    readers: int
    m: int
    n: int
    auc: float
    skill: float

    def __str__(self):
        return (
            f"{self.readers} readers, {self.m} v {self.n}, AUC {self.auc:g}, skill {self.skill:g}"
        )

    @property
    def per_class(self):
        """0 for under ten readers: their spread is so little known that t must be much wider."""
        return min(self.m, self.n) * (self.readers >= 10)

    def draw(self, random, aucs):
        """A study of modalities with these mean AUCs over all readers and cases."""
        shape = len(aucs), self.readers, self.m + self.n
        truth = np.arange(shape[2]) < self.m

        def effect(variance, *axes):
            size = [count if axis in axes else 1 for axis, count in enumerate(shape)]
            return random.normal(0, math.sqrt(variance), size)

        means = (ndtri(aucs) * math.sqrt(2 + 2 * self.skill))[:, None, None]
        own = means + effect(self.skill, 1) + effect(self.skill, 0, 1)
        cases = effect(_CASE, 2) + effect(_MODALITY, 0, 2)
        score = own * truth + cases + effect(_READER, 1, 2) + effect(_REST, 0, 1, 2)
        gaps = means + cases[:, 0, truth, None] - cases[..., ~truth]
        modality, reader, case = np.indices(shape).reshape(3, -1)
        columns = {"modality": modality, "reader": reader, "case": case}
        return Drawn(
            {"truth": truth[case], "score": score.ravel(), **columns},
            ndtr(own / math.sqrt(2)).mean(axis=(1, 2)),
            ndtr(gaps / math.sqrt(2 * (_READER + _REST + self.skill))).mean(axis=(1, 2)),
            math.sqrt(2) * ndtri(aucs[0]) * truth + (cases[0] + effect(_READER + _REST, 2)).ravel(),
        )
