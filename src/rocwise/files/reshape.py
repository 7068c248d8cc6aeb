"""Other layouts of a study, brought to one row per case and one column per variable."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocwise.core.errors import InputError, listing, plural
from rocwise.core.messages import Given, Note

from . import size_limits
from .dataset import Dataset
from .ordinal import ordinal_column, unordered_error
from .parsed_column import Mask, ParsedColumn, mark_missing, nonempty_masks, tie_at_limits, union
from .precision import widened
from .raw_table import as_text

Rows = NDArray[np.intp]


def stack_classes(
    data: Dataset, cases: str, controls: str, *, truth: str = "truth", score: str = "score"
) -> Dataset:
    """One column of cases' scores and one of controls' to a truth and a score.

    The empty cells below the shorter column are not results. Any other gap is a missing value.

    Args:
        data: The two columns, read as numbers.
        cases: The name of the cases' column.
        controls: The name of the controls' column.
        truth: What to call the new column of `"case"` and `"control"`.
        score: What to call the new column of scores.
    """
    if cases == controls or truth == score:
        raise InputError(f"{cases!r} is named twice. Cases and controls each need a column.")
    if data.excluded:
        raise InputError(
            Given("where"), " cannot apply where a row holds a case and a control. Leave it out."
        )
    parts = [_unpadded(data, name) for name in (cases, controls)]
    if bool(parts[0].doubt) != bool(parts[1].doubt):
        data.require_scale(cases if parts[0].doubt else controls, "The order of the values")
    if parts[0].percent != parts[1].percent:
        raise InputError(f"Only one of {cases!r} and {controls!r} has % signs. Write both one way.")
    sizes = [len(part.values) for part in parts]
    gaps = _stacked([dict(part.gaps) for part in parts], sizes)
    kind = np.result_type(*(part.values for part in parts))
    values = np.concatenate([widened(np.ma.getdata(part.values), kind) for part in parts])
    scores = replace(
        parts[0],
        values=mark_missing(values, union(gaps, sum(sizes))),
        gaps=gaps,
        limits=_stacked([dict(part.limits) for part in parts], sizes),
    )
    if parts[0].order or parts[1].order:
        labels = mark_missing(np.array([*map(as_text, values)], object), scores.absent)
        stated = parts[0].order if parts[0].order == parts[1].order else ()
        scores = ordinal_column(replace(scores, values=labels, order=()), stated)
        if not scores.order:
            raise unordered_error(f"{cases!r} and {controls!r} have no order in common.", scores)
    columns = {
        truth: ParsedColumn(np.repeat(np.array(["case", "control"], object), sizes)),
        score: tie_at_limits(f"{cases} with {controls}", scores),
    }
    return replace(data, _columns=columns, n_read=sum(sizes))


def _unpadded(data: Dataset, name: str) -> ParsedColumn:
    column = data.column(name)
    if column.absent.all() or (column.values.dtype == object and not column.order):
        raise InputError(f"{name!r} holds no numbers. Name a column of scores.")
    filled = np.flatnonzero(~column.gaps.get("empty", np.zeros(data.n_read, bool)))
    return column.take(np.arange(filled[-1] + 1))


def _stacked(parts: list[dict[Any, Mask]], sizes: list[int]) -> dict[Any, Mask]:
    return nonempty_masks(
        {
            name: np.concatenate(
                [p.get(name, np.zeros(size, bool)) for p, size in zip(parts, sizes, strict=True)]
            )
            for name in {**parts[0], **parts[1]}
        }
    )


def pair_by_id(
    data: Dataset,
    *,
    id: str,
    model: str,
    score: str,
    fold: str | None = None,
    repeat: str | None = None,
) -> tuple[Dataset, list[str]]:
    """Long form, with a row for each id and model, to a score column for each model.

    Every other column, such as the truth, describes the id, so its rows must agree on it.

    Args:
        data: The long table.
        id: The column that names a case.
        model: The column that names a model or test.
        score: The column of scores.
        fold: The column of folds. In repeated cross-validation, an id has a row in each of its
            folds.
        repeat: The column of repeats. An id then has a row in each repeat.

    Returns:
        The table with one row per id, and the names of the models' columns, in the file's order.
    """
    roles = [id, model, score, *(name for name in (fold, repeat) if name is not None)]
    if len(set(roles)) < len(roles):
        raise InputError(
            f"Id, model, score, fold and repeat each need a column, but {listing(roles)} repeat."
        )
    rows = np.flatnonzero(~data.column(id).absent & ~data.column(model).absent)
    if not len(rows):
        raise InputError(f"No row has both {id!r} and {model!r}, so nothing can be paired.")
    labels, models = _factorized(data.column(model), rows)
    ids = cases = _factorized(data.column(id), rows)[1]
    notes = [*data.notes, *_unplaced(data, id, model)]
    if repeat is not None:
        cases = _crossed(cases, data.column(repeat), rows)
    if fold is not None and _repeat(cases * len(labels) + models) is not None:
        cases = _crossed(cases, data.column(fold), rows)
        text = f"Values of {id!r} recur in several folds, so those rows are not independent."
        notes.append(Note("recurring-ids", text))
    if (twice := _repeat(cases * len(labels) + models)) is not None:
        named = listing(_cell(data, name, rows[twice]) for name in roles if name != score)
        remedy = "Remove the duplicate" + ("" if fold else ", or name the column of folds")
        raise InputError(f"More than one row has {named}. {remedy}.")
    id_of_case = np.zeros(cases.max() + 1, np.intp)
    id_of_case[cases] = ids
    columns = {}
    for name in data:
        if name in (fold, repeat):
            columns[name] = data.column(name).take(_agreed(data, name, id, rows, cases))
        elif name not in (model, score):
            columns[name] = data.column(name).take(_agreed(data, name, id, rows, ids)[id_of_case])
    names = _model_names(labels, columns, model, int(cases.max()) + 1)
    slots = np.full((len(names), cases.max() + 1), -1)
    slots[models, cases] = rows
    for name, slot in zip(names, slots, strict=True):
        columns[name] = data.column(score).take(slot, f"absent for this {id}")
    size = slots.shape[1]
    return replace(data, _columns=columns, n_read=size, notes=tuple(notes), unused={}), names


def with_sample_sheet(matrix: Dataset, sheet: Dataset, *, id: str, truth: str) -> Dataset:
    """Features whose first column names the samples, with each sample's truth from a sheet."""
    first, *features = matrix
    listed, wanted = ([as_text(x) for x in names.tolist()] for names in (sheet[id], matrix[first]))
    for names, where in ((listed, "sample sheet"), (wanted, "file of features")):
        if twice := [x for x, count in Counter(names).items() if count > 1 and x in wanted]:
            raise InputError(f"The {where} has the sample {twice[0]!r} twice. Name each once.")
    row_of = {name: row for row, name in enumerate(listed)}
    lacking = [name for name in wanted if name not in row_of]
    if lacking and len(lacking) <= sum(sheet.excluded.values()):  # the sheet's rows were filtered
        matrix = matrix.subset(np.array([name in row_of for name in wanted]))
        wanted = [name for name in wanted if name in row_of]
    elif lacking:
        raise InputError(
            f"The sample sheet's {id!r} lacks {listing(map(repr, lacking))}. List every sample of "
            "the file of features; leave its truth empty to leave it out."
        )
    if truth in features:
        raise InputError(f"A feature has the name of the truth, {truth!r}. Rename one of them.")
    notes = [*matrix.notes, *sheet.notes]
    if unused := len(listed) - len(wanted):
        text = f"The sample sheet has {plural(unused, 'more row')}, without features."
        notes.append(Note("unmatched-samples", text))
    columns = {truth: sheet.column(truth).take(np.array([row_of[name] for name in wanted]))}
    columns |= {name: matrix.column(name) for name in features}
    return replace(matrix, _columns=columns, notes=tuple(notes), excluded=sheet.excluded)


def _factorized(column: ParsedColumn, rows: Rows) -> tuple[list[Any], Rows]:
    """The distinct values in order of appearance, and each row's place among them."""
    values = column.values[rows].tolist()
    code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return list(code_of), np.fromiter(map(code_of.get, values), np.intp, len(values))


def _crossed(cases: Rows, column: ParsedColumn, rows: Rows) -> Rows:
    """Cases told apart further by their values in this column."""
    codes = _factorized(column, rows)[1]
    return np.unique(cases * (codes.max() + 1) + codes, return_inverse=True)[1]


def _repeat(codes: Rows) -> int | None:
    """The position of the first code that has come before."""
    fresh = np.zeros(len(codes), bool)
    fresh[np.unique(codes, return_index=True)[1]] = True
    return None if fresh.all() else int(fresh.argmin())


def _agreed(data: Dataset, name: str, id: str, rows: Rows, groups: Rows) -> Rows:
    """For each group, a row that holds its one value of this column, if any row holds one."""
    column = data.column(name)
    values, known = np.ma.getdata(column.values), ~column.absent[rows]
    chosen = np.zeros(groups.max() + 1, np.intp)
    chosen[groups] = rows
    chosen[groups[known]] = rows[known]
    if (differs := known & (values[rows] != values[chosen[groups]])).any():
        at = differs.argmax()
        raise InputError(
            f"The rows with {_cell(data, id, rows[at])} disagree: {_cell(data, name, rows[at])} in "
            f"one, and {_cell(data, name, chosen[groups[at]])} in another. Correct one of them."
        )
    return chosen


def _cell(data: Dataset, name: str, row: int) -> str:
    return f"{name} {data[name][row : row + 1].tolist()[0]!r}"


def _unplaced(data: Dataset, id: str, model: str) -> list[Note]:
    return [
        Note("unpaired-rows", f"Left out before pairing: {plural(count, 'row')} where {reason}.")
        for reason, count in data.left_out([id, model]).items()
    ]


def _model_names(
    labels: list[Any], others: dict[str, ParsedColumn], model: str, size: int
) -> list[str]:
    size_limits.check(
        len(labels) * size,
        size_limits.PAIRED_CELLS,
        f"{plural(len(labels), 'model')} for {plural(size, 'id')} make {{}} scores",
        f"Check that {model!r} is the column that names the model.",
    )
    names = [as_text(label) for label in labels]
    return [f"{model} {name}" if name in others else name for name in names]
