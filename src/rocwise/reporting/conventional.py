"""The conventional intervals beside rocwise's, and an answer for a referee who asks of them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..core.errors import InputError
from ..core.estimate import Estimate
from ..methods.result import Result
from ..view.content import Table, View
from ..view.wording import capitalized
from .document import Block, Content, Text

_FOR_A_REFEREE = (
    "The intervals in this report are not all those that other programs print by default. The "
    "conventional ones rest on large-sample approximations, and cover the true value less often "
    "than they claim when a group is small, when accuracy is near its limit, or when clusters are "
    "few. The intervals used here are chiefly score intervals at an effective sample size, which "
    "allow for the skewness of an estimate near its limit. Their formulas, and simulations of "
    "their coverage and width, are in the rocwise manual. The two kinds approach each other as "
    "samples grow, and the table gives both for the main results."
)
_OTHER_ESTIMATES = (
    " Where the estimates themselves differ, the conventional one makes an assumption that the "
    "reported one does not, such as that censoring is unrelated to the marker, and they need not "
    "approach each other."
)
_LABELS = {
    "result": "Result",
    "figure": "Statistic",
    "reported": "As reported",
    "conventional": "Conventional",
    "method": "Conventional method",
}
# Methods as a sentence names them, where that is not their capitalized name.
_NAMES = {
    "adjusted-log": "Log scale, with an empty cell adjusted",
    "bootstrap": "Percentile bootstrap",
    "deff-wilson": "Wilson, with the design effect",
    "delong": "DeLong",
    "influence": "Wald",
    "ledell": "LeDell",
    "location-shifted": "Location-shifted bootstrap",
    "log": "Log scale",
    "logit": "Logit scale",
    "mover": "MOVER",
}


def beside_conventional(results: Iterable[Result]) -> list[Block]:
    """A table of the main estimates whose conventional intervals differ. Empty where none do."""
    rows = list(dict.fromkeys(row for result in results for row in _rows(result)))
    if not rows:
        return []
    table = Table.of_rows("conventional", "Main results with conventional intervals", _LABELS, rows)
    moved = any(abs(own.value - other.value) > 1e-9 for _, _, own, other, _ in rows)
    return [
        Text(_FOR_A_REFEREE + _OTHER_ESTIMATES * moved, "For a referee"),
        Content(View(title="", tables=[table])),
        Text("For conventional intervals throughout, give --conventional or conventional=True."),
    ]


def _rows(result: Result) -> Iterator[tuple[str, str, Estimate, Estimate, str]]:
    # A textbook bootstrap is refused where the rows stay in an engine.
    with suppress(InputError):
        if (twin := result._conventional()) is None:
            return
        name = getattr(result, "name", None) or " minus ".join(getattr(result, "names", ()))
        theirs = twin._main_estimates()
        for label, own in result._main_estimates().items():
            if (other := theirs.get(label)) is not None and str(other) != str(own):
                method = _NAMES.get(other.method, capitalized(other.method))
                yield name, capitalized(label), own, other, method
