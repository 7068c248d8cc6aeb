"""The options that say where findings go."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .. import __version__
from ..analyses.plans import Plan
from ..analyses.spec import Spec, option
from ..core.errors import InputError, listing
from ..core.messages import Given, Setting, either
from ..files import atomic_write, check_target
from ..methods.findings import Findings
from ..methods.result import picture
from ..render.text import to_text


class Output(Spec, topic="Output"):
    """What is printed, and which files are written. No plan holds these."""

    output: tuple[str, ...] = option("Write a report: .html, .docx or .xlsx.", (), form="FILE")
    figures: str | None = option("Save the report's figures as SVG, PDF and PNG.", form="FOLDER")
    save_plan: str | None = option("Save the analysis as a .toml for `rocwise run`.", form="FILE")
    json: bool = option("Print the result as JSON.", False)
    plot: str | None = option("Save the figure: PNG, SVG or PDF.", form="FILE")

    def check_targets(self, plan: Plan, saved: str | None) -> None:
        """Refuse, before any work, what could not be written. `saved` is the plan's own file."""
        for path in self.output:
            from ..reporting.building import writer

            writer(path, _inputs(plan, saved))
        if self.save_plan is not None:
            plan.check_target(self.save_plan)
        if self.plot is not None:
            from ..render.style import FORMATS

            if Path(self.plot).suffix[1:].lower() not in FORMATS:
                formats = listing((f".{kind}" for kind in FORMATS), "or")
                raise InputError(
                    f"Cannot tell the format of {self.plot!r}. End its name in {formats}."
                )
            check_target(self.plot, _inputs(plan, saved))
        elif plan.figure.given() and not (saved or self.save_plan):
            chosen = either(map(Given, plan.figure.options), "and")
            raise InputError(chosen, " choose a figure. Add ", Setting("plot"), " FILE to save it.")

    def produce(
        self, findings: Findings, plan: Plan, saved: str | None, command: Sequence[str]
    ) -> str:
        """Write the files, and return the text for standard output."""
        inputs = _inputs(plan, saved)
        if self.json:
            text = json.dumps(findings.to_dict(), indent=2, allow_nan=False)
        else:
            text = to_text(findings.view(), notes=False)
        if self.plot is not None or (self.save_plan and plan.figure.given()):
            chart = picture(findings, **plan.figure.given())  # so no plan keeps a wrong kind
        if self.plot is not None:
            from ..render.figures import save

            with atomic_write(self.plot, inputs) as draft:
                save(chart, str(draft), draft.suffix[1:].lower())
        if self.output or self.figures:
            from ..reporting import Report

            report = Report((findings,), command=self._shareable(command, inputs))
            if self.figures:
                report.save_figures(self.figures, inputs=inputs)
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


def _inputs(plan: Plan, saved: str | None) -> list[str]:
    return [*plan.inputs, *([saved] if saved else [])]
