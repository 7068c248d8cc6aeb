"""The `rocwise` command."""

import io
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from .. import __version__
from . import commands
from .command import as_command
from .help_text import GroupedHelp


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """The command with the one subcommand that `arguments` name, or else with them all."""
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_root)
    names = [m.name.removesuffix("_command") for m in pkgutil.iter_modules(commands.__path__)]
    names.sort(key=lambda name: (name != "report", name != "roc"))
    asked = [name for name in names if name.replace("_", "-") in arguments[:1]]
    for name in asked or names:
        module = import_module(f"{commands.__name__}.{name}_command")
        app.command(name.replace("_", "-"), cls=GroupedHelp, no_args_is_help=True)(
            as_command(module.run)
        )
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    application(arguments)(arguments, prog_name="rocwise", obj=arguments)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rocwise {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Judge diagnostic tests, biomarkers and classifiers: ROC curves and all around them."""
