"""A subcommand's `--help`: its options by topic, each with what it takes in plain words."""

from typing import Any

from typer.core import TyperCommand


class GroupedHelp(TyperCommand):
    """A command whose help names no Python type."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        topics: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            topic = getattr(parameter, "rich_help_panel", None) or "General"
            topics.setdefault(topic, []).append(_entry(parameter))
        for topic, entries in topics.items():
            with formatter.section(topic):
                formatter.write_dl(entries)


def _entry(parameter: Any) -> tuple[str, str]:
    if parameter.param_type_name == "argument":
        return parameter.metavar, parameter.help
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return names, parameter.help
    default = "" if parameter.default is None else f" [default: {parameter.default}]"
    return f"{names} {parameter.metavar or 'NUMBER'}", parameter.help + default
