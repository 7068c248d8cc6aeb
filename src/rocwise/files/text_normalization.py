"""The normal forms of names and labels, and the texts that stand for a missing value."""

import re
import unicodedata
from collections.abc import Sequence

# Cells are joined by this character, so that one call in C handles a whole column.
JOINT = "\0"

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_SPACES = re.compile(r"\s{2,}|[^\S ]")
_SPREADSHEET_ERRORS = (
    "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! "
    "#NV #WERT! #BEZUG! #ZAHL! #VALEUR! #NOMBRE! #N/D #¡DIV/0! #¡VALOR! #VALORE! #N/B #DEEL/0! "
    "#Н/Д #ДЕЛ/0! #ЗНАЧ!"
)
# The usual spelling of each mark for a missing value, by its key.
MISSING = {
    "": "empty",
    **{text.casefold(): text for text in ["NA", "N/A", "<NA>", "NaN", "-NaN", "."]},
    **{text.casefold(): text for text in _SPREADSHEET_ERRORS.split()},
}


def join(texts: Sequence[str]) -> str:
    """Texts as one string that `split(JOINT)` takes apart again. Their own NULs are dropped."""
    joined = JOINT.join(texts)
    if joined.count(JOINT) < len(texts):
        return joined
    return JOINT.join(text.replace(JOINT, "") for text in texts)


def tidy_all(texts: Sequence[str]) -> list[str]:
    """Texts with composed accents and single spaces, and nothing invisible."""
    if not texts:
        return []
    joined = unicodedata.normalize("NFC", _INVISIBLE.sub("", join(texts)))
    return list(map(str.strip, _SPACES.sub(" ", joined).split(JOINT)))


def keys(tidy_texts: Sequence[str]) -> list[str]:
    """Tidy texts case-folded and in Unicode form NFKC, for comparison."""
    if not tidy_texts:
        return []
    folded = unicodedata.normalize("NFKC", JOINT.join(tidy_texts)).casefold()
    # Turkish pairs İ with i, and I with ı.
    return folded.replace("i\u0307", "i").replace("ı", "i").split(JOINT)


def tidy(text: str) -> str:
    """One text, as `tidy_all` leaves it."""
    return tidy_all([text])[0]


def key(text: str) -> str:
    """The key of any one text: two names or labels are the same when their keys are."""
    return keys([tidy(text)])[0]


def quoted(text: str, most: int = 60) -> str:
    """A user's text for a message: in quotes, escaped and of modest length."""
    return repr(text if len(text) <= most else text[:most] + "…")
