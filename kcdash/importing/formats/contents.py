"""What a file holds, whatever its format."""

from dataclasses import dataclass, field

from kcdash.domain.question import Question, RawKC
from kcdash.domain.quiz import Quiz
from kcdash.importing.formats.kc_file import KCFile
from kcdash.importing.formats.log import Log


@dataclass
class Contents:
    """Any mix of responses, KC models, questions and raw KCs.

    A reader returns one for each file that it reads, and leaves `name` and `kinds` empty. `read_files` joins
    them into one for each file that the user gave, so a zip is one.
    """

    name: str = ""
    kinds: list[str] = field(default_factory=list)  # such as "student-step export"
    logs: list[Log] = field(default_factory=list)
    quizzes: list[Quiz] = field(default_factory=list)
    kc_files: list[KCFile] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    media: dict[str, bytes] = field(default_factory=dict)  # by `Part.media`: all that the questions show
    raw_kcs: dict[str, list[RawKC]] = field(default_factory=dict)  # by question id
    notes: list[str] = field(default_factory=list)  # what was left out, merged or assumed
    # For each plain table of responses, by its name: the column that was used for each role.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    digest: str = ""  # of the file's bytes, if it has `columns`

    @property
    def is_empty(self) -> bool:
        """True for a picture that another file's question shows, or an export that was not needed."""
        return not (self.logs or self.quizzes or self.kc_files or self.questions or self.raw_kcs)

    def add_kind(self, kind: str) -> None:
        if kind not in self.kinds:
            self.kinds.append(kind)

    def extend(self, other: "Contents") -> None:
        self.logs += other.logs
        self.quizzes += other.quizzes
        self.kc_files += other.kc_files
        self.questions += other.questions
        self.media |= other.media
        self.raw_kcs |= other.raw_kcs
        self.notes += other.notes
        self.columns |= other.columns
