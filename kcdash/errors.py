"""Failures that are explained to the user in place of a traceback."""

import errno

from kcdash.words import listed


class KcdashError(Exception):
    """The message names the cause in a sentence and, where there is one, the fix."""


class ForeignFile(KcdashError):
    """Nothing shows that a file is of this course. `losses` say what `replace` would set aside."""

    def __init__(self, file: str, losses: list[str]) -> None:
        self.file, self.losses = file, losses
        replacing = f" Putting it in the course's place would set aside {listed(losses)}." if losses else ""
        super().__init__(
            f"{file} may be from another course: few of its students or questions are in this one.{replacing}"
        )


class UnclearQuiz(KcdashError):
    """A file may hold a quiz that the course has, or a new one. `same` and `new` say what each would mean."""

    def __init__(self, file: str, doubt: str, same: str, new: str) -> None:
        self.file, self.same, self.new = file, same, new
        super().__init__(f"{file} {doubt}")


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
