"""The options that functions share, and their checks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from .errors import InputError, listing

RESAMPLES = 2000
MOST_RESAMPLES = 1_000_000
RESAMPLED = ("bootstrap", "bca")


@dataclass(frozen=True)
class Options:
    """How a result's intervals are made."""

    level: float = 0.95
    interval: str = "score"
    resamples: int = RESAMPLES
    seed: int = 0
    stratified: bool | None = None


def checked_options(
    level: float,
    interval: str,
    intervals: Sequence[str],
    resamples: int = RESAMPLES,
    seed: int = 0,
    stratified: bool | None = None,
    *,
    resampled: Collection[str] = RESAMPLED,
    argument: str = "interval",
) -> Options:
    """Check a call's options. Those of resampling raise unless `interval` is in `resampled`."""
    choice(argument, interval, intervals)
    whole_number("resamples", resamples, 20, MOST_RESAMPLES)
    whole_number("seed", seed, 0, 2**64 - 1)
    if stratified not in (None, True, False):
        raise InputError(f"stratified is {stratified!r}. Give True or False.")
    given = {
        "resamples": resamples != RESAMPLES,
        "seed": seed,
        "stratified": stratified is not None,
    }
    unused = [name for name, changed in given.items() if changed]
    if unused and interval not in resampled:
        instead = [f", or ask for {argument}={name!r}" for name in intervals if name in resampled]
        raise InputError(
            f"{listing(unused)} cannot apply: {argument}={interval!r} does not resample. "
            f"Leave {'it' if len(unused) == 1 else 'them'} out{''.join(instead[:1])}."
        )
    return Options(fraction("level", level), interval, int(resamples), int(seed), stratified)


def choice(name: str, value: object, choices: Collection[str]) -> str:
    """`value`, if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}. Choose {listing(map(repr, choices), 'or', 40)}.")
    return value


def fraction(name: str, value: object, *, closed: bool = False) -> float:
    """`value`, if it lies between 0 and 1; with `closed`, 0 and 1 pass too."""
    if not isinstance(value, Real) or isinstance(value, bool):
        raise InputError(f"{name} is {value!r}. Give a number between 0 and 1.")
    number = float(value)
    if 0 < number < 1 or (closed and number in (0, 1)):
        return number
    remedy = f": for {number:g}%, give {number / 100:g}" if 1 < number < 100 else ""
    raise InputError(f"{name} is {number:g}, but must lie between 0 and 1{remedy}.")


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """`value`, if it is a whole number from `least` to `most`."""
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} is {value!r}. Give a whole number from {least:,} to {most:,}.")
    return int(value)
