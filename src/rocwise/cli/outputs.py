"""The options that say where findings go."""

import json
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import __version__
from ..analyses.plans import FigureStyle, Plan
from ..analyses.spec import Spec, option
from ..core.errors import InputError
from ..core.messages import Given, Message, Setting, either
from ..core.options import choice
from ..methods.findings import Findings
from ..methods.result import picture
from ..render.style import FORMATS, Style
from ..render.text import to_text
from ..reporting import building


class Output(Spec, topic="Output"):
    """What is printed, and which files are written. No plan holds these."""

    output: tuple[str, ...] = option(
        "Write a report: .html or .docx; or its tables: .xlsx, .md or .tex.", (), form="FILE"
    )
    figures: str | None = option("Save the report's figures as PNG, SVG and PDF.", form="FOLDER")
    figure_format: tuple[str, ...] = option("Other formats for those.", (), choices=FORMATS)
    save_plan: str | None = option("Save the analysis as a .toml for `rocwise run`.", form="FILE")
    json: bool = option("Print the result as JSON.", False)
    plot: str | None = option("Save the figure: PNG, TIFF, SVG, PDF or EPS.", form="FILE")

    def check(self) -> None:
        if self.figure_format:
            self.require("figures", why="The formats are those of a folder of figures. ")
        for name in self.figure_format:
            choice("figure_format", name, FORMATS)

    def check_targets(self, plan: Plan, saved: str | None) -> None:
        """Refuse, before any work, what could not be written. `saved` is the plan's own file."""
        for path in self.output:
            building.writer(path, _inputs(plan, saved))
        if self.plot is not None:
            building.figure_format(self.plot, _inputs(plan, saved))
        if self.save_plan is not None:
            plan.check_target(self.save_plan)

    def check_style(self, plan: Plan, typed: Collection[str]) -> None:
        """Refuse a style that cannot be drawn, and `typed` options that would reach no file."""
        drawn = self.figures or any(
            Path(x).suffix.lower() in building.ILLUSTRATED for x in self.output
        )
        if drawn or self.plot or self.save_plan:
            Style.of({k: x for k, x in plan.figure.keywords.items() if k not in ("kind", "x_axis")})
        used = {*(FigureStyle.options if drawn else ())} - {*FigureStyle.of_one, "title"}
        idle = [Given(x) for x in typed if x not in used and not (x == "title" and self.output)]
        if idle and not (self.plot or self.save_plan):
            verb = " chooses" if len(idle) == 1 else " choose"
            remedy = Message("Add ", Setting("plot"), " FILE to save it.")
            raise InputError(either(idle, "and"), f"{verb} a figure or its look. ", remedy)

    def produce(
        self, findings: Findings, plan: Plan, saved: str | None, command: Sequence[str]
    ) -> str:
        """Write the files, and return the text for standard output."""
        inputs = _inputs(plan, saved)
        if self.json:
            text = json.dumps(findings.to_dict(), indent=2, allow_nan=False)
        else:
            text = to_text(findings.view(), notes=False)
        if self.plot is not None:
            building.save_plot(self.plot, findings, inputs=inputs)
        elif self.save_plan and plan.figure.given("kind", "x_axis"):
            picture(findings, **plan.figure.given("kind", "x_axis"))  # no plan keeps a wrong kind
        if self.output or self.figures:
            report = building.Report((findings,), command=self._shareable(command, inputs))
            if self.figures:
                formats = self.figure_format or building.USUAL_FORMATS
                report.save_figures(self.figures, formats=formats, inputs=inputs)
            for path in self.output:
                report.save(path, inputs=inputs)
        if self.save_plan is not None:
            replace(plan, sha256=findings.provenance.sha256, rocwise=__version__).save(
                self.save_plan
            )
        return text

    def _shareable(self, command: Sequence[str], inputs: Sequence[str]) -> str:
        """The command without the folders of its files, which may name people or projects."""
        files = [path for path in (*inputs, self.plot, self.save_plan, *self.output) if path]
        shown = {path: Path(path).name for path in files} | {self.figures or "\0": "figures"}
        words = list(command)
        for path in sorted(shown, key=len, reverse=True):
            words = [w.removesuffix(path) + shown[path] if w.endswith(path) else w for w in words]
        return shlex.join(["rocwise", *words])


def typed_style(values: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a figure that were typed, of all a command's values."""
    return {name: values[name] for name in FigureStyle.options if values[name] not in (None, ())}


def _inputs(plan: Plan, saved: str | None) -> list[str]:
    return [*plan.inputs, *([saved] if saved else [])]
