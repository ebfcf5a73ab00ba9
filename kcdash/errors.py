"""Failures that are explained to the user in place of a traceback."""

import errno


class KcdashError(Exception):
    """The message names the cause in a sentence and, where there is one, the fix."""


class ForeignFile(KcdashError):
    """A file seems to be of another course. `losses` are phrases for what importing it would set aside."""

    def __init__(self, file: str, losses: list[str]) -> None:
        self.file, self.losses = file, losses
        listed = " and ".join(filter(None, [", ".join(losses[:-1]), losses[-1]]))
        super().__init__(
            f"{file} seems to be from another course, with other students and other items. "
            f"Importing it would set aside {listed}."
        )


class Cancelled(KcdashError):
    """Raised by a progress callback to stop the work that called it."""


def explain(error: Exception) -> str:
    """One message for any failure, expected or not."""
    if isinstance(error, KcdashError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
        return "The disk is full. Free some space and try again: no finished work was lost."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "This machine ran out of memory. Close other programs and try again."
    return f"kcdash hit an unexpected error ({type(error).__name__}: {error})."
