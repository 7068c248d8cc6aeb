"""The base of results that are read off one curve, such as partial areas and bands."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from ...core.errors import InputError
from ...core.messages import Note, Setting, either
from ...core.options import Options
from ...kernels.arrays import Array
from ...view.bibliography import WILSON_1927
from ...view.content import Method
from ...view.wording import design_methods, interval_method
from ..result import Result
from .result import Curve
from .wording import interpretation_notes


@dataclass(frozen=True, eq=False, repr=False)
class DerivedResult(Result):
    """A result that is read off a curve, with intervals of its own."""

    curve: Curve
    options: Options

    @property
    def name(self) -> str:
        """The score's name."""
        return self.curve.name

    def _notes(self) -> Iterator[Note]:
        yield from interpretation_notes(self.curve.sample, self.options)

    def _restricted(self, keep: Array) -> Self:
        return replace(self, curve=self.curve._restricted(keep))

    def _interval_methods(self, label: str) -> list[Method]:
        score = Method(
            f"Confidence intervals for {label} inverted a joint Wilson score test of sensitivity "
            "and specificity, as implemented in rocwise.",
            [WILSON_1927],
        )
        own = interval_method(label, self.options, {"score": score})
        return [own, *design_methods(self.curve.sample.rows)]


def fixed_rate(specificity: Any, sensitivity: Any, example: Any) -> tuple[str, Any]:
    """The name and the value of the one rate that the caller gave."""
    if (specificity is None) == (sensitivity is None):
        both = either([Setting("specificity"), Setting("sensitivity")])
        raise InputError("Give either ", both, ", as in ", Setting("specificity", example), ".")
    return ("specificity", specificity) if sensitivity is None else ("sensitivity", sensitivity)


def other_rate(rate: str) -> str:
    """Sensitivity for specificity, and the reverse."""
    return "sensitivity" if rate == "specificity" else "specificity"
