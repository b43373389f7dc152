"""Mistakes that the user can mend, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 15


class UserError(ValueError):
    """A bad config, file or parameter. The command line prints it and exits with code 2.

    `key` is the path of the setting at fault, relative to whatever was being checked, so that a
    caller who knows where that came from can name the line.
    """

    def __init__(self, message: str, *, key: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.key = key


def listing(words: Iterable[object]) -> str:
    """The first few words, and how many more there are."""
    texts = [str(word) for word in words]
    hidden = len(texts) - _MOST_LISTED
    return ", ".join(texts[:_MOST_LISTED]) + (f" and {hidden:,} more" if hidden > 0 else "")


def unknown(what: str, word: object, valid: Iterable[str]) -> str:
    """Say that `word` is no valid `what`, and offer the nearest one that is."""
    by_folded = {choice.casefold(): choice for choice in valid}
    message = f"unknown {what} {word!r}."
    if nearest := get_close_matches(str(word).casefold(), by_folded, n=1):
        return f"{message} Did you mean {by_folded[nearest[0]]!r}?"
    return f"{message} Choose from: {listing(by_folded.values())}." if by_folded else message
