"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class AdvisorError(Exception):
    """Something that the user can mend. The message is one sentence that names the cause."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A hint to append to a message about an unknown name; empty if nothing is close."""
    spelling = {option.casefold(): option for option in known}
    close = get_close_matches(name.casefold(), spelling, n=1)
    return f" (did you mean {spelling[close[0]]!r}?)" if close else ""
