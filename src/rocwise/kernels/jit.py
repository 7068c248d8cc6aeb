"""The one door to numba."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

# Loading numba takes about half a second, which NumPy alone beats below this many rows.
LARGE = 100_000


def compiled(loop: Callable[P, R]) -> Callable[P, R]:
    """Compile `loop` on its first call, without the GIL. One loop cannot call another."""
    machine_code: Any = None

    @wraps(loop)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        nonlocal machine_code
        try:
            if machine_code is None:
                machine_code = _compile(loop, cache=True)
            result: R = machine_code(*args, **kwargs)
        except Exception:
            # The cache has no folder, or cannot be written, or is damaged, and then unpickling it
            # may raise anything. An error of the loop's own comes again without the cache.
            with suppress(Exception):
                _compile(loop, cache=True).recompile()  # empties it, for the next process to fill
            machine_code = _compile(loop, cache=False)
            result = machine_code(*args, **kwargs)
        return result

    return call


def _compile(loop: Callable[..., Any], *, cache: bool) -> Any:
    import numba

    return numba.njit(nogil=True, error_model="numpy", cache=cache)(loop)
