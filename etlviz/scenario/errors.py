"""The one error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that is refused. The message names the place and the cause, and is plain text."""


def quoted(value: object) -> str:
    """Someone's text as a message shows it: short, and with no control characters."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that points to the closest valid word, or nothing when there is no choice."""
    found = get_close_matches(word[:100], list(choices), n=1, cutoff=0)
    return f" Did you mean {quoted(found[0])}?" if found else ""
