"""Only the report still imports this."""

from kcdash.errors import KcdashError


class NoAnswers(KcdashError):
    """No longer raised."""
