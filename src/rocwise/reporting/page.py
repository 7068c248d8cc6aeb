"""A document as one HTML page that needs no other file and makes no request."""

import hashlib
import io
from base64 import b64encode
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ..core import progress
from ..render.figures import pieces, save
from ..render.html import templates
from ..view.charts import Chart
from .document import Document, Figure

# Past this size a drawing is dense enough that a bitmap of it is smaller.
_LARGEST_SVG = 150_000
# In inches: a wider drawing is too small to read when two share a line.
_WIDEST_PAIRED = 5.6


class _Image(NamedTuple):
    address: str
    inches: float
    wide: bool


def write(document: Document, path: Path) -> None:
    """Write the page."""
    path.write_text(to_page(document), encoding="utf-8", errors="backslashreplace")


def to_page(document: Document) -> str:
    """The page as text."""

    def images(figure: Figure) -> list[_Image]:
        """Its pieces apart, so that they stack on a narrow screen and print between pages."""
        progress.report_progress("Drawing", document.number(figure) - 1, len(document.figures()))
        return [_image(chart) for chart in pieces(figure.picture)]

    assets = files(__package__) / "templates"
    style, script = ((assets / name).read_text("utf-8") for name in ("page.css", "explorer.js"))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = templates("rocwise.reporting").get_template("page.html")
    return template.render(
        document=document,
        images=images,
        style=Markup(style),
        script=Markup(script),
        digest=Markup(digest),
    )


def _image(chart: Chart) -> _Image:
    file, media = io.BytesIO(), "svg+xml"
    inches = save(chart, file, "svg", outlined=True, dpi=150)
    if file.tell() > _LARGEST_SVG:
        file, media = io.BytesIO(), "png"
        save(chart, file, "png", dpi=150)
    address = f"data:image/{media};base64,{b64encode(file.getvalue()).decode()}"
    return _Image(address, round(inches, 2), chart.margin is not None or inches > _WIDEST_PAIRED)
