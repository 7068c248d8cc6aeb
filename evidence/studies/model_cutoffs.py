"""The rates of a combined model at the cut-off that was chosen on the rows it was fitted to."""

import rocwise as rw
from rocwise.methods.studies.model_cutoff import corrected_rates

from ..simulation import Study, covers
from .models import DESIGN, JUDGED

# Fewer than the default's 2,000, to keep the study short.
_RESAMPLES = 50


def rates(setting, random):
    truth, markers, design = setting.draw(random)
    model = rw.combine(truth, markers, resamples=_RESAMPLES, **design)
    threshold = rw.cutpoint(model.curve).threshold.score
    table = rw.at_threshold(model.curve, threshold)
    found, (population, risk) = corrected_rates(model, table), setting.population
    called = model.predict(population.T) >= threshold
    sensitivity, specificity = risk @ called / risk.sum(), (1 - risk) @ ~called / (1 - risk).sum()
    return {
        "A model's corrected sensitivity": covers(found.sensitivity, sensitivity),
        "A model's corrected specificity": covers(found.specificity, specificity),
        "(A model's corrected sensitivity: the apparent one)": covers(
            table.sensitivity, sensitivity
        ),
    }


STUDIES = [Study("a model's cut-off", DESIGN, rates, 600, JUDGED)]
