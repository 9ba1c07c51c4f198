"""The one error that users see."""

from collections.abc import Sequence

_LISTED = 5


class McuGenError(Exception):
    """A failure whose message names the cause and the fix."""


def listing(names: Sequence[str]) -> str:
    """Return the first few of `names` for a message, and how many more there are."""
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more
