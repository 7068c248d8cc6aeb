"""The one error that bad input raises, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches

from .messages import Given, Message, Part


class InputError(ValueError):
    """Input that rocwise cannot use. The message names the cause and the remedy.

    Attributes:
        message: The text, which knows the arguments that it names.
        argument: The argument at fault, or else the first one that the message names, or None.
        remedies: The advised settings, each with a `name` and a `value`.
    """

    def __init__(self, *parts: Part, argument: str | None = None) -> None:
        self.message = Message(*parts)
        named = self.message.settings
        self.argument = argument or next((setting.name for setting in named), None)
        self.remedies = tuple(x for x in named if x.value is not ... and not isinstance(x, Given))
        super().__init__(self.message)


def bad_value(name: str, value: object, *remedy: Part) -> InputError:
    """The error for one argument: "`name` is `value`.", and then the remedy."""
    return InputError(f"{name} is {value!r}. ", *remedy, argument=name)


def listing(items: Iterable[object], word: str = "and", most: int = 8) -> str:
    """Join items as a sentence does, cutting a long list short."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts = [*texts[:most], f"{len(texts) - most:,} more"]
    if len(texts) < 2:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} {word} {texts[-1]}"


def plural(count: float, noun: str, nouns: str | None = None) -> str:
    """A count with its noun: '1 row', '1,200 rows'."""
    return f"{count:,.0f} {noun if count == 1 else nouns or noun + 's'}"


def not_a_curve(given: object, function: str, wanted: str = "a curve") -> InputError:
    """The error for anything else. Only raw data is sent to `roc`, which would bias a result."""
    if getattr(given, "__module__", "").startswith("rocwise.methods."):
        remedy = getattr(given, "_remedy", lambda _: "It does not apply to that kind of result.")
        several = "Give one of its curves: result.curves[key]."
        advice = several if hasattr(given, "curves") else remedy(function)
    else:
        advice = f"Make one first: rw.{function}(rw.roc(truth, score), ...)."
    return InputError(f"{function} takes {wanted}, not a {type(given).__name__}. {advice}")


def unknown_column(name: str, columns: Iterable[object], where: str = "") -> InputError:
    """The error for a column that does not exist, with the nearest names that do."""
    names = [str(column) for column in columns]
    folded = {column.casefold(): column for column in names}
    near = [folded[match] for match in get_close_matches(name.casefold(), folded)]
    cause = f"There is no column {name!r}{where and f' in {where}'}."
    if near:
        return InputError(f"{cause} Did you mean {listing(map(repr, near), 'or')}?")
    return InputError(f"{cause} The columns are {listing(map(repr, names), most=20)}.")
