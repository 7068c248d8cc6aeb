"""The options that say which file to read, and which of its columns hold what."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import typer

import rocwise as rw

from ..core.errors import InputError, listing, plural
from ..files import Dataset, pair_by_id, stack_classes
from ..files.reader import read_request
from ..files.request import Request
from .options import Design, column, given, option
from .thresholds import typed_threshold


@dataclass
class Input:
    """A file, and how to read it. `data` is what was analysed, once it has been read.

    `reader` takes the place of `rocwise.read` in a command that can keep its rows in DuckDB.
    """

    file: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE",
            help="CSV, Excel, ODS, Parquet, SPSS, Stata or SAS; - for standard input. "
            "Several files, or a pattern, are read as one.",
        ),
    ] = None
    example: Annotated[
        bool, option("Read the breast cancer example.", "File", None, "--example")
    ] = False
    sheet: Annotated[str | None, option("The workbook's sheet.", "File", "NAME")] = None
    encoding: Annotated[str | None, option("The text's encoding.", "File", "NAME")] = None
    decimal: Annotated[str | None, option("The decimal mark, . or ,", "File", "MARK")] = None
    na: Annotated[list[str] | None, option("A code for missing, such as 999.", "File", "CODE")] = (
        None
    )
    keep: Annotated[
        list[str] | None,
        option("A value that looks like such a code, but is none.", "File", "CODE"),
    ] = None
    order: Annotated[
        list[str] | None,
        option("A grade, such as 1+. Repeat for each, from the lowest.", "File", "LABEL"),
    ] = None
    with_unused: bool | None = field(default=None, init=False)
    data: Dataset | None = field(default=None, init=False)
    reader: Callable[[Sequence[str], Request], Dataset] | None = field(default=None, init=False)

    @property
    def paths(self) -> list[str]:
        """The files and patterns to read; empty where none was given."""
        if not self.example:
            return self.file or []
        if self.file:
            raise InputError("--example is a file of its own. Give either it or a file.")
        from ..data import BREAST_CANCER

        return [str(BREAST_CANCER)]

    def read(self, numeric: Sequence[str] = (), labels: Sequence[str] = (), **more: Any) -> Dataset:
        """Read columns of numbers and of labels. `more` goes to the reader."""
        if not self.paths:
            raise InputError("No file was given. Name one, or try --example.")
        columns = dict.fromkeys([*labels, *numeric, *more.pop("columns", ())])
        request = Request(
            tuple(columns),
            frozenset(numeric),
            frozenset(labels) - set(numeric),
            sheet=self.sheet,
            encoding=self.encoding,
            decimal=self.decimal,
            na=tuple(self.na or ()),
            keep=tuple(self.keep or ()),
            order=tuple(self.order or ()),
            with_unused=bool(self.with_unused),
            **more,
        )
        self.data = (self.reader or read_request)(self.paths, request)
        return self.data

    def notes(self) -> Iterator[str]:
        """What was decided in reading, and an account of the rows with gaps."""
        if self.data is None:
            return
        yield from self.data.notes
        if gaps := self.data.left_out(self.data):
            reasons = listing(f"{count:,} where {reason}" for reason, count in gaps.items())
            complete = self.data.n_read - sum(gaps.values())
            yield f"{plural(self.data.n_read, 'row')} read, {complete:,} complete; {reasons}."


@dataclass
class Truth:
    """The column of the truth, and its labels."""

    truth: Annotated[str | None, column("Who has the condition.")] = None
    positive: Annotated[
        list[str] | None, option("The condition's label. Repeat for several.", "Columns", "LABEL")
    ] = None
    negative: Annotated[
        list[str] | None,
        option("The label of its absence. Rows with any other are left out.", "Columns", "LABEL"),
    ] = None

    @property
    def name(self) -> str:
        """The truth's column, which must have been given."""
        if self.truth is None:
            raise InputError("Say which column tells who has the condition: --truth COLUMN.")
        return self.truth

    def arguments(self, data: Dataset, name: str | None = None) -> dict[str, Any]:
        """`positive` and `negative`, as the truth's column, or the column `name`, spells them."""
        typed = given(positive=self.positive, negative=self.negative)
        return {k: [data.label(name or self.name, text) for text in v] for k, v in typed.items()}


@dataclass(frozen=True)
class StudyColumns:
    """Columns that have been read, with the arguments that the library's functions share."""

    data: Dataset
    truth: str
    scores: Sequence[str]
    directions: Sequence[str]
    arguments: dict[str, Any]

    def threshold(self, score: str, typed: str) -> Any:
        """A typed threshold, on the scale of one of the scores."""
        direction = self.directions[list(self.scores).index(score)]
        found = typed_threshold(self.data, score, direction, typed)
        if not isinstance(found, str):
            self.data.require_scale(score, "A threshold", found)
        return found

    def curves(self, **options: Any) -> list["rw.Curve"]:
        """Each score's curve."""
        return [
            rw.roc(self.truth, score, direction=direction, **self.arguments, **options)
            for score, direction in zip(self.scores, self.directions, strict=True)
        ]

    def curve_set(self, **options: Any) -> "rw.CurveSet":
        """All the curves with their comparison."""
        direction = self.directions
        return rw.roc_curves(
            self.truth, self.scores, direction=direction, **self.arguments, **options
        )


@dataclass
class Scores:
    """A truth and one or more scores, in any of the layouts that users have."""

    source: Input
    classes: Truth
    design: Design
    score: Annotated[list[str] | None, column("A test's result. Repeat to compare.")] = None
    direction: Annotated[
        list[str] | None,
        option(
            "Whether higher (the default) or lower scores point to the condition: once, or once "
            "for each score.",
            "Columns",
            "higher|lower",
        ),
    ] = None
    cases: Annotated[str | None, column("The cases' scores, with --controls.", "Layout")] = None
    controls: Annotated[str | None, column("The controls' scores, with --cases.", "Layout")] = None
    model: Annotated[str | None, column("Long form: each row's model, with --id.", "Layout")] = None
    id: Annotated[str | None, column("Long form: each row's subject.", "Layout")] = None

    def read(
        self,
        numeric: Sequence[str] = (),
        labels: Sequence[str] = (),
        fold: str | None = None,
        repeat: str | None = None,
        **more: Any,
    ) -> StudyColumns:
        """Read the truth and the scores, along with further columns of numbers and of labels."""
        from ..methods.curve_sets.api import each_direction, named_scores

        numeric, labels = [*numeric, *self.design.numeric], [*labels, *self.design.labels]
        if self.cases is not None or self.controls is not None:
            data, truth, scores = self._stacked([*numeric, *labels, *more]), "truth", ["score"]
        elif not self.score:
            raise InputError("Say which column holds the test's result: --score COLUMN.")
        elif self.model is not None or self.id is not None:
            truth, (data, scores) = (
                self.classes.name,
                self._long(numeric, labels, given(fold=fold, repeat=repeat), more),
            )
        else:
            truth, scores = self.classes.name, list(named_scores(self.score))
            data = self.source.read([*scores, *numeric], [truth, *labels], **more)
        self.source.data = data
        arguments = {
            "data": data.frame,
            **self.classes.arguments(data, truth),
            **self.design.arguments(),
        }
        directions = each_direction(self.direction or "higher", len(scores))
        return StudyColumns(data, truth, scores, directions, arguments)

    def _stacked(self, others: Sequence[str]) -> Dataset:
        if self.cases is None or self.controls is None:
            raise InputError("--cases and --controls go together. Give both.")
        if others or self.score or self.model or self.id or any(vars(self.classes).values()):
            raise InputError(
                "--cases and --controls stand for the truth and the score, and their rows are not "
                "subjects, so no other column can apply. Leave the others out."
            )
        return stack_classes(
            self.source.read([self.cases, self.controls]), self.cases, self.controls
        )

    def _long(
        self,
        numeric: Sequence[str],
        labels: Sequence[str],
        splits: dict[str, str],
        more: dict[str, Any],
    ) -> tuple[Dataset, list[str]]:
        if self.model is None or self.id is None or not self.score or len(self.score) > 1:
            raise InputError("The long form needs --model, --id and one --score. Give all three.")
        labels = [self.classes.name, self.id, self.model, *labels]
        data = self.source.read([self.score[0], *numeric], labels, **more)
        return pair_by_id(data, id=self.id, model=self.model, score=self.score[0], **splits)
