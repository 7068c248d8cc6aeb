"""`rocwise screen`."""

from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse
from typing import Annotated, Any

import rocwise as rw

from ...core.errors import InputError, listing, plural, unknown_column
from ...core.labels import label_text
from ...core.messages import Note
from ...core.options import RESAMPLES
from ...files import Dataset, read
from ...methods.result import Result
from ..inputs import Input, Truth
from ..options import Intervals, column, given, option


def run(
    source: Input,
    classes: Truth,
    intervals: Intervals,
    feature: Annotated[list[str] | None, column("Screen only these. Repeat for several.")] = None,
    exclude: Annotated[list[str] | None, column("Not a feature. Repeat for several.")] = None,
    direction: Annotated[
        str, option("Which values point to the condition.", "Columns", "higher|lower|either")
    ] = "higher",
    samples: Annotated[
        str | None,
        option(
            "The sample sheet, with --id and --truth. FILE has features in rows.", "Layout", "FILE"
        ),
    ] = None,
    id: Annotated[str | None, column("The samples' names.", "Layout")] = None,
    transpose: Annotated[
        bool, option("FILE has features in rows, and the truth too.", "Layout", None, "--transpose")
    ] = False,
    missing: Annotated[
        str, option("drop each feature's gaps, or raise.", "File", "drop|raise")
    ] = "drop",
    specificity: Annotated[
        tuple[float, float], option("The range of the partial areas.", "Tests", "LOW HIGH")
    ] = (0.9, 1),
    test: Annotated[
        str, option("The Mann-Whitney test.", "Tests", "auto|normal|uncorrected")
    ] = "auto",
    permute: Annotated[
        bool, option("Find the best AUC that chance would give.", "Tests", None, "--permute")
    ] = False,
    resamples: Annotated[int, option("The number of permutations.", "Tests")] = RESAMPLES,
    seed: Annotated[int, option("One seed gives one result.", "Tests")] = 0,
) -> Result:
    """The AUC of each of many features, with p-values and false discovery rates.

    Every column of numbers is a feature, unless --feature or --exclude says otherwise.

    Intervals: score, delong.

    Figures: volcano, top, curves, and with --permute chance.
    """
    if feature and exclude:
        raise InputError("--feature names all the features, so --exclude cannot apply. Give one.")
    truth: Any
    notes: list[str]
    if samples is None:
        named = [classes.name, *([id] if id else []), *(exclude or ())]
        table = study = source.read(feature or (), named, rest=not feature, transpose=transpose)
        truth, notes = table[classes.name], []
    else:
        table = source.read(rest=True, transpose=True)
        named = [next(iter(table)), *(exclude or ())]
        study, truth, notes = _from_sheet(source, samples, id, classes.name, table[named[0]])
    if unknown := [name for name in (*named, *(feature or ())) if name not in table]:
        raise unknown_column(unknown[0], table)
    others = [name for name in table if name not in named]
    features = feature or {name: table[name] for name in _numeric(others, table, notes)}
    # The result accounts for gaps feature by feature, so the reader's count of whole rows goes.
    source.data = Dataset({}, table.n_read, (*table.notes, *notes))
    return rw.screen(
        truth,
        features,
        data=table,
        direction=direction,
        specificity=specificity,
        missing=missing,
        test=test,
        permute=permute,
        resamples=resamples,
        seed=seed,
        **classes.arguments(study),
        **intervals.arguments(),
    )


def _numeric(names: Sequence[str], table: Dataset, notes: list[str]) -> list[str]:
    texts = [x for x in names if table[x].dtype == object and not table.column(x).order]
    if len(texts) == len(names):
        raise InputError("There is no column of numbers to screen. Check the file's layout.")
    if texts:
        said = f"Not screened, since they hold text: {listing(map(repr, texts))}."
        shared = f"{plural(len(texts), 'column')} of text were not screened."
        notes.append(Note("text-columns", said, shared=shared))
    return list(filterfalse(set(texts).__contains__, names))


def _from_sheet(
    source: Input, path: str, id: str | None, truth: str, samples: Any
) -> tuple[Dataset, list[Any], list[str]]:
    """The sheet, the truth of each of the matrix's samples, and notes. Samples match by name."""
    if id is None:
        raise InputError("Say which column of the sample sheet names the samples: --id COLUMN.")
    sheet = read(
        path, [id, truth], labels=[id, truth], **given(encoding=source.encoding, na=source.na)
    )
    source.file = [*source.paths, path]  # an input too, which no output may overwrite
    listed, wanted = ([label_text(x) for x in names.tolist()] for names in (sheet[id], samples))
    for names, where in ((listed, "sample sheet"), (wanted, "file of features")):
        if twice := [
            name for name, count in Counter(names).items() if count > 1 and name in wanted
        ]:
            raise InputError(f"The {where} has the sample {twice[0]!r} twice. Name each once.")
    truths = dict(zip(listed, sheet[truth].tolist(), strict=True))
    if lacking := [name for name in wanted if name not in truths]:
        raise InputError(
            f"The sample sheet's {id!r} lacks {listing(map(repr, lacking))}. List every sample of "
            "the file of features; leave its truth empty to leave it out."
        )
    notes = list(sheet.notes)
    if unused := len(listed) - len(wanted):
        text = f"The sample sheet has {plural(unused, 'more row')}, without features."
        notes.append(Note("unmatched-samples", text))
    return sheet, [truths[name] for name in wanted], notes
