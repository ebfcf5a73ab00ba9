"""The responses of the students who took the course together."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    number: int  # from 1, oldest first
    name: str  # its months, such as "Jan to Apr 2026", or "Term 2" if its files have no times
    students: int
    responses: int  # those that count under the scoring rules
    quizzes: int
    in_use: bool  # whether scores and exports use it
