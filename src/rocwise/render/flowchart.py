"""A flow diagram's boxes, sized for their text and placed in inches from its top left corner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..view.content import Count
from ..view.flow import Step
from ..view.wording import value_text
from .labels import line_height, text_width, wrapped
from .text import literal

FONT = "small"
# In lines of text, so that a diagram scales with its font: the space within a box, that between
# two, an arrow's length, a line of a box that has a row to itself, and the width of a page.
_PAD, _GAP, _ARROW, _WIDEST, _PAGE = 0.45, 0.6, 1.3, 19.0, 53.0


@dataclass(eq=False)
class Box:
    """Its `x` is its middle. Steps have the even rows, and their side boxes the odd ones."""

    text: str
    row: int
    width: float
    height: float
    x: float = 0.0
    top: float = 0.0
    aside: "Box | None" = None
    next: list["Box"] = field(default_factory=list)

    def family(self) -> Iterator["Box"]:
        """This box and all that follow from it."""
        yield self
        for box in (*filter(None, [self.aside]), *self.next):
            yield from box.family()


@dataclass(frozen=True)
class FlowLayout:
    """The boxes, the arrows as the corners of their paths, and the size of it all."""

    boxes: Sequence[Box]
    arrows: Sequence[Sequence[tuple[float, float]]]
    size: tuple[float, float]


def laid_out(first: Step) -> FlowLayout:
    """The diagram with each step above the middle of those that follow it."""
    unit, levels = line_height(FONT), [[first]]
    while below := [step for above in levels[-1] for step in above.next]:
        levels.append(below)
    root = _boxes(first, 0, [min(_WIDEST, _PAGE / len(x) - _GAP) * unit for x in levels])
    boxes, y = list(root.family()), _GAP * unit / 2
    for number in range(max(box.row for box in boxes) + 1):
        row = [box for box in boxes if box.row == number]
        width, height = np.max([(0, 0), *((box.width, box.height) for box in row)], axis=0)
        for box in row:
            box.top, box.width, box.height = y, width, height
        y += height + unit * (
            _ARROW + _GAP if number % 2 and row else _ARROW if number % 2 else _GAP
        )
    _place(root, unit)
    left = min(box.x - box.width / 2 for box in boxes) - _GAP * unit / 2
    for box in boxes:
        box.x -= left
    right, bottom = np.max([(box.x + box.width / 2, box.top + box.height) for box in boxes], axis=0)
    arrows = [arrow for box in boxes for arrow in _arrows(box, unit)]
    return FlowLayout(boxes, arrows, (right + _GAP * unit / 2, bottom + _GAP * unit / 2))


def _boxes(step: Step, level: int, widths: Sequence[float]) -> Box:
    box = _box([step.label, _n(step.count)], 2 * level, widths[level])
    box.next = [_boxes(each, level + 1, widths) for each in step.next]
    if step.excluded:
        total = sum(count for count, _ in step.excluded)
        reasons = [f"• {reason} ({_n(count)})" for count, reason in step.excluded]
        if len(reasons) == 1:  # its count is the total
            reasons = [f"• {reason}" for _, reason in step.excluded if reason]
        width = widths[level] * (1 if widths[level] == max(widths) else 0.75)
        box.aside = _box([f"{step.exclusion} ({_n(total)})", *reasons], 2 * level + 1, width)
    return box


def _n(count: float) -> str:
    return f"n = {value_text(Count(count))}"


def _box(lines: Sequence[str], row: int, width: float) -> Box:
    unit = line_height(FONT)
    word = max(text_width(x, FONT) for line in lines for x in literal(line).split(" "))
    inner = max(width - 2 * _PAD * unit, min(word, _WIDEST * unit / 2))
    text = "\n".join(wrapped(line, inner, FONT) for line in lines)
    height = (text.count("\n") + 1 + 2 * _PAD) * unit
    return Box(text, row, 1.03 * text_width(text, FONT) + 2 * _PAD * unit, height)


def _place(box: Box, unit: float) -> None:
    """Put a box at 0, and each of the next as far left as the rows of those before it allow."""
    right: dict[int, float] = {}
    for each in box.next:
        _place(each, unit)
        # A step's arrow runs down through the row of side boxes, and takes room there too.
        spans = [(x.row, x.x - x.width / 2, x.x + x.width / 2) for x in each.family()]
        spans += [(x.row + 1, x.x - _GAP * unit, x.x) for x in each.family() if x.next or x.aside]
        shift = max(
            (right[row] + _GAP * unit - x for row, x, _ in spans if row in right), default=0
        )
        for moved in each.family():
            moved.x += shift
        for row, _, end in spans:
            right[row] = max(right.get(row, -np.inf), end + shift)
    middle = (box.next[0].x + box.next[-1].x) / 2 if box.next else 0
    for moved in (x for each in box.next for x in each.family()):
        moved.x -= middle
    if box.aside:
        box.aside.x = _ARROW * unit + box.aside.width / 2


def _arrows(box: Box, unit: float) -> Iterator[list[tuple[float, float]]]:
    start = box.x, box.top + box.height
    if aside := box.aside:
        y = aside.top + aside.height / 2
        yield [start, (box.x, y), (aside.x - aside.width / 2, y)]
    for each in box.next:
        y = each.top - _ARROW * unit * 0.9
        yield [start, (box.x, y), (each.x, y), (each.x, each.top)]
