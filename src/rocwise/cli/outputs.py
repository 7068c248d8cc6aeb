"""The options that say where a result goes."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..core.errors import InputError, listing
from ..files import atomic_write, check_target
from ..methods.result import Result, picture
from ..render.text import to_text
from .inputs import Input
from .options import option


@dataclass
class Output:
    """What is printed, and which files are written."""

    as_json: Annotated[bool, option("Print the result as JSON.", "Output", None, "--json")] = False
    plot: Annotated[str | None, option("Save the figure: PNG, SVG or PDF.", "Output", "FILE")] = (
        None
    )
    kind: Annotated[str | None, option("Which figure, if there are several.", "Output", "NAME")] = (
        None
    )
    x_axis: Annotated[str, option("The x axis of ROC space.", "Output", "fpr|specificity")] = "fpr"

    output: Annotated[
        list[str] | None,
        option("Write a report: .html, .docx or .xlsx.", "Output", "FILE", "--output", "-o"),
    ] = None
    figures: Annotated[
        str | None, option("Save the report's figures as SVG, PDF and PNG.", "Output", "FOLDER")
    ] = None

    def check(self, source: Input | None) -> None:
        """Refuse, before any work, what could not be written after it."""
        inputs = source.paths if source else ()
        for path in self.output or ():
            from ..reporting.building import writer

            writer(path, inputs)
        if self.plot is None:
            if self.kind is not None or self.x_axis != "fpr":
                raise InputError("--kind and --x-axis choose a figure. Add --plot FILE to save it.")
            return
        from ..render.figures import FORMATS

        if Path(self.plot).suffix[1:].lower() not in FORMATS:
            formats = listing((f".{kind}" for kind in FORMATS), "or")
            raise InputError(f"Cannot tell the format of {self.plot!r}. End its name in {formats}.")
        check_target(self.plot, inputs)

    def produce(
        self, result: Result, source: Input | None, command: Sequence[str]
    ) -> tuple[str, list[str]]:
        """Write the files, and return the text for standard output and the notes."""
        inputs = source.paths if source else []
        if self.as_json:
            text = json.dumps(result.to_dict(), indent=2, allow_nan=False)
        else:
            text = to_text(result.view(), notes=False)
        if self.plot is not None:
            from ..render.figures import save

            chart = picture(result, kind=self.kind, x_axis=self.x_axis)
            with atomic_write(self.plot, inputs) as draft:
                save(chart, str(draft), draft.suffix[1:].lower())
        if self.output or self.figures:
            from ..reporting import Provenance, Report

            origin = Provenance(self._shareable(command, inputs), source.data if source else None)
            report = Report((result,), provenance=origin)
            if self.figures:
                report.save_figures(self.figures, inputs=inputs)
            for path in self.output or ():
                report.save(path, inputs=inputs)
        return text, [*(source.notes() if source else ()), *result.notes]

    def _shareable(self, command: Sequence[str], inputs: Sequence[str]) -> str:
        """The command without the folders of its files, which may name people or projects."""
        files = [path for path in (*inputs, self.plot, *(self.output or ())) if path]
        shown = {path: Path(path).name for path in files} | {self.figures or "\0": "figures"}
        words = list(command)
        for path in sorted(shown, key=len, reverse=True):
            words = [w.removesuffix(path) + shown[path] if w.endswith(path) else w for w in words]
        return shlex.join(["rocwise", *words])
