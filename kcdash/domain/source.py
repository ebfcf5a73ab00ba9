"""One imported file, with what it brought."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from kcdash.domain.question import Question
from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.step import Step

Names = tuple[str, ...]


@dataclass
class ImportedModel:
    """A file's `KC (name)` column, under the name that it has in the course."""

    name: str
    labels: dict[int, Names]  # by item id; empty where the file lists the item without a KC
    descriptions: dict[str, str] = field(default_factory=dict)  # by KC name
    # The KC names of each value of the responses' `tags`, if students differ on an item.
    logged: list[Names] | None = None


class Times(NamedTuple):
    """Of a log's responses. All are None if it has no times."""

    earliest: datetime | None = None
    mean: datetime | None = None
    latest: datetime | None = None


@dataclass
class QuizRecord:
    """What tells a quiz, and each of its questions, from the others."""

    platform: str
    title: str  # as its file gave it
    unit: str  # as the course calls it
    has_points: bool
    questions: dict[int, QuizQuestion]  # by item id
    anonymous: bool = False


@dataclass
class SourceLog:
    """The responses of one export, table or quiz."""

    id: int
    steps: dict[int, Step]  # its items, as it names them
    quiz: QuizRecord | None = None
    students: frozenset[str] = frozenset()
    times: Times = field(default_factory=Times)
    set_aside_by: int | None = None  # this and the next are as in the table `logs`
    pinned_term: int | None = None


@dataclass
class Source:
    """Its steps get their item ids once, on import, so removing another source never moves them."""

    id: int
    name: str
    upload: int  # equal for files that were imported together
    imported_at: datetime | None  # None for what a format 1 course held
    kinds: list[str] = field(default_factory=list)
    fingerprint: str = ""  # equal for files with the same contents
    replaces: bool = False  # it shared nothing with the course, and the user confirmed it
    # For tables whose columns the user confirmed: a hash of the file's bytes, and the columns.
    file_digest: str = ""
    columns: dict[str, dict[str, str]] = field(default_factory=dict)

    logs: list[SourceLog] = field(default_factory=list)  # several for a zip of quizzes
    listed: dict[int, Step] = field(default_factory=dict)  # the items of its KC export
    step_ids: dict[int, list[str]] = field(default_factory=dict)  # from DataShop's own KC export
    spare_step_ids: dict[int, list[str]] = field(default_factory=dict)  # used only where no others are
    predecessors: dict[int, int] = field(default_factory=dict)  # for an item, the one whose question it took
    new_successors: list[int] = field(
        default_factory=list
    )  # those of these items that the course had never had
    models: list[ImportedModel] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    raw_kcs: dict[str, str] = field(default_factory=dict)  # by question id, as stored
    displaced_raw_kcs: dict[str, list[Any]] = field(default_factory=dict)  # the rows that those replaced

    @property
    def items(self) -> set[int]:
        return set(self.listed).union(*(log.steps for log in self.logs))
