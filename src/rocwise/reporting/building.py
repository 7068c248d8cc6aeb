"""The report of any results, and its files."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from importlib import import_module
from pathlib import Path

from ..core.caching import cached
from ..core.errors import InputError, listing
from ..core.extras import require
from ..files import atomic_write, check_target
from ..files.paths import PathLike, Paths
from ..methods.result import Result
from .document import Document

_WRITERS = {".html": "page", ".htm": "page", ".docx": "word", ".xlsx": "workbook"}


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What [`report`][rocwise.report] returns. In a notebook it shows as the page."""

    results: tuple[Result, ...]
    title: str | None = None
    command: str = ""

    @cached
    def document(self) -> Document:
        """The content that every format shares."""
        from .layout import lay_out

        return lay_out(self.results, self.title, self.command)

    def save(self, path: PathLike, *, inputs: Paths = ()) -> None:
        """Write the report, whole or not at all.

        Args:
            path: Its ending chooses the format: `.html` for one page that needs nothing else,
                `.docx` for Word (with the `docx` extra), or `.xlsx` for the tables alone.
            inputs: Files that must not be written over.
        """
        write = writer(path, inputs)
        document = self.document
        with atomic_write(path, inputs) as draft:
            write(document, draft)

    def save_figures(self, folder: PathLike, *, inputs: Paths = ()) -> list[Path]:
        """Write each figure to `folder` as SVG, PDF and 300 dpi PNG, and return the files."""
        from ..render.figures import save

        files = []
        try:
            Path(folder).expanduser().mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder {str(folder)!r}: {error.strerror}."
            ) from error
        for number, figure in enumerate(self.document.figures(), 1):
            for kind in ("png", "svg", "pdf"):
                files.append(Path(folder, f"figure-{number}-{figure.name}.{kind}"))
                with atomic_write(files[-1], inputs) as draft:
                    save(figure.picture, str(draft), kind)
        return files

    def to_html(self) -> str:
        """The page as text."""
        from .page import to_page

        return to_page(self.document)

    def __repr__(self) -> str:
        return f"Report of {listing(type(x).__name__ for x in self.results)}: see .save(path)"

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox="allow-scripts" style="width: 100%; height: 80vh; border: 0"'
        return f'{frame} title="Report" srcdoc="{escape(self.to_html())}"></iframe>'


def writer(path: PathLike, inputs: Paths = ()) -> Callable[[Document, Path], None]:
    """The function that writes the format of `path`. Raises now what would fail after the work."""
    module = _WRITERS.get(Path(path).suffix.lower())
    if module is None:
        raise InputError(
            f"Cannot tell the format of {str(path)!r}. End it in .html, .docx or .xlsx."
        )
    check_target(path, inputs)
    if module == "word":
        require("docx", "docx", "A Word report")
    write: Callable[[Document, Path], None] = import_module(f"{__package__}.{module}").write
    return write


def report(*results: Result, title: str | None = None) -> Report:
    """One document of any results, with a summary, checks for bias, and Methods and Results.

    For a whole study of a test or a risk model, pass [`study`][rocwise.study]'s result. The page
    holds estimates, counts and thinned curves, and never a row's identifier or other columns.

    Examples:
        >>> import rocwise as rw
        >>> curve = rw.roc("diagnosis", "radius", data=rw.breast_cancer(), positive="malignant")
        >>> page = rw.report(rw.study(curve, threshold=15))
        >>> page.document.title
        'Diagnostic accuracy of radius'
    """
    if not results or not all(isinstance(result, Result) for result in results):
        raise InputError("report takes one or more results, as in rw.report(curve, cutpoint).")
    return Report(results, title)
