"""From a function that returns a result to a subcommand, with its output and its errors."""

import re
import signal
import sys
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from inspect import Parameter, Signature, signature
from typing import Any, NoReturn

import typer

from ..core.errors import InputError
from ..core.messages import Message, Setting
from ..methods.result import Result
from ..render.text import literal
from .inputs import Input
from .outputs import Output
from .waiting import progress_shown

_QUOTED = r"'[^']*'|\"[^\"]*\""


def as_command(run: Callable[..., Result]) -> Callable[..., None]:
    """Wrap `run` for Typer. A parameter that is a dataclass stands for that group of options."""
    parameters = {p.name: p for p in (*_flat(run), *_flat(Output))}

    def command(context: typer.Context, **given: Any) -> None:
        with _reported(parameters):
            built: dict[Any, Any] = {}
            output = built[Output] = Output(**_arguments(Output, given, built))
            arguments = _arguments(run, given, built)
            source: Input | None = built.get(Input)
            output.check(source)
            with progress_shown(), warnings.catch_warnings(record=True) as warned:
                text, notes = output.produce(run(**arguments), source, context.obj)
            _print(text)
            for note in dict.fromkeys([*notes, *(str(each.message) for each in warned)]):
                print(f"Note: {literal(as_options(note, parameters))}", file=sys.stderr)

    context = Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)
    command.__signature__ = Signature([context, *parameters.values()])  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in (context, *parameters.values())}
    command.__doc__ = run.__doc__
    return command


def as_options(message: str, names: Collection[str]) -> str:
    """A library's message with `positive='Poor'` spelled `--positive 'Poor'`, outside quotes."""
    if isinstance(message, Message) and message.settings:
        return message.worded(lambda x: _as_option(x) if x.name in names else str(x))

    def respelled(match: re.Match[str]) -> str:
        name, value = match["name"], match["value"]
        if name not in names:
            return match[0]
        option = f"--{'no-' if value == 'False' else ''}{name.replace('_', '-')}"
        return option if value in (None, "True", "False") else f"{option} {value}"

    keyword = rf"\b(?P<name>[a-z_]+)=(?P<value>{_QUOTED}|[\w.-]*\w)?"
    return re.sub(rf"(?<!\w)(?:{_QUOTED})|{keyword}", respelled, message)


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:  # a reader such as `head` has all that it wants
        raise
    except OSError as error:
        sys.stdout = None  # or Python would try again as it exits
        raise InputError(f"Cannot print the result: {error.strerror}.") from None


def _as_option(setting: Setting) -> str:
    option = f"--{'no-' if setting.value is False else ''}{setting.name.replace('_', '-')}"
    if setting.value is ... or isinstance(setting.value, bool):
        return option
    values = setting.value if isinstance(setting.value, list) else [setting.value]
    return " ".join(f"{option} {value!r}" for value in values)


def _flat(function: Callable[..., Any]) -> Iterator[Parameter]:
    for parameter in signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _flat(parameter.annotation)  # type: ignore[arg-type]
        else:
            yield parameter.replace(kind=Parameter.KEYWORD_ONLY)


def _arguments(
    function: Callable[..., Any], given: dict[str, Any], built: dict[Any, Any]
) -> dict[str, Any]:
    arguments = {}
    for name, parameter in signature(function).parameters.items():
        group: Any = parameter.annotation
        if isinstance(group, type) and is_dataclass(group):
            built[group] = built.get(group) or group(**_arguments(group, given, built))
        arguments[name] = built[group] if is_dataclass(group) else given[name]
    return arguments


@contextmanager
def _reported(options: Collection[str]) -> Iterator[None]:
    code = 130

    def terminate(*_: object) -> NoReturn:
        """Raise SIGTERM like Ctrl-C, so that temporary files are removed on the way out."""
        nonlocal code
        code = 143
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    except InputError as error:
        _stop(f"Error: {literal(as_options(error.message, options))}", 2)
    except MemoryError:
        _stop("Error: there is not enough memory. Close other programs, or use fewer rows.", 1)
    except KeyboardInterrupt:
        _stop("Stopped before the work was done.", code)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _stop(message: str, code: int) -> NoReturn:
    print(message, file=sys.stderr)
    raise typer.Exit(code)
