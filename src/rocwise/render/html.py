"""A view as HTML."""

from functools import cache
from typing import TYPE_CHECKING

from ..view.content import View
from ..view.wording import value_text
from .table_layout import is_prose, stacked
from .text import table_texts

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def templates(*packages: str) -> "Environment":
    """Jinja with autoescape, over the `templates` folders of this package and of `packages`."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "rocwise.render")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(value_text=value_text, table_texts=table_texts)
    environment.filters.update(stacked=stacked, is_prose=is_prose)
    return environment


def to_html(view: View) -> str:
    """The view for a notebook."""
    return templates().get_template("notebook.html").render(view=view)
