"""What a student saw, and the raw KCs extracted from it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from kcdash.digest import digest
from kcdash.words import shorten


@dataclass(frozen=True)
class Part:
    """A run of plain text, a picture or a recording, in the place where it stood."""

    kind: Literal["text", "image", "audio"]
    text: str  # the words, an image's alt text or a recording's transcript; formulas are LaTeX
    media: str | None = None  # key of the stored bytes; None for text and for a missing file
    source: str = ""  # the file name or address as written, which is never fetched
    # Of text. A table has a line for each row, " | " between cells and a backslash before any other bar.
    layout: Literal["prose", "code", "table"] = "prose"
    picture_text: str | None = None  # the words read in an image, a paragraph a line; None until it is read

    @property
    def words(self) -> str:
        """All that the part says: for an image, its alt text and then the words read in it."""
        return "\n".join(filter(None, [self.text, self.picture_text]))

    @property
    def missing(self) -> bool:
        return self.kind != "text" and self.media is None


Passage = tuple[Part, ...]


def plain_text(passage: Passage) -> str:
    return "\n".join(part.words for part in passage if part.words)


@dataclass(frozen=True)
class OliInput:
    """The ids from which OLI builds the step names of one input."""

    question: str
    id: str = ""
    referenced_as: str = ""  # what its part or responses call it
    part: str = ""
    position: str = ""  # "i2" for the second input, when it has no id


@dataclass(frozen=True)
class Question:
    """One thing to answer. A prompt with several inputs gives one question for each."""

    id: str  # unique in a course; the id of a raw-KC line
    stem: Passage
    problem: str = ""
    step: str = ""  # empty when the question serves every step of its problem
    shared: Passage = ()  # a scenario that several questions have in common
    focus: str = ""  # which input is meant, when the stem has several
    options: tuple[Passage, ...] = ()
    answer: str = ""
    hint: str = ""
    feedback: str = ""
    names_only: bool = False  # stands in for missing content, made from the problem and step names
    from_results: bool = False  # only as much of it as a file of results shows
    # Whether its options and answer are known only from what students chose, so there may be more.
    # None unless it is `from_results`, and in courses of format 2.
    inferred_options: bool | None = None
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # people's KCs; never an input
    oli: OliInput | None = None
    step_names: tuple[str, ...] = ()  # steps that it serves under any problem
    prompt: str = ""  # equal for the inputs of one prompt; empty when there is only one
    place: str = ""  # which of a quiz's questions with this text it is; empty if the text alone tells

    def parts(self) -> Iterator[Part]:
        for passage in (self.shared, self.stem, *self.options):
            yield from passage

    @property
    def opening(self) -> str:
        """Its first words, for a list."""
        return shorten(plain_text(self.stem).replace("$$", ""), 100)

    def with_parts(self, change: Callable[[Part], Passage]) -> "Question":
        """A copy in which each part is replaced by whatever `change` gives for it."""
        shared, stem, *options = (
            tuple(new for part in passage for new in change(part))
            for passage in (self.shared, self.stem, *self.options)
        )
        return replace(self, shared=shared, stem=stem, options=tuple(options))

    @cached_property
    def digest(self) -> str:
        """Equal for questions that show the same thing, wherever used. Text read in pictures is left out."""
        if self.inferred_options:  # they vary with the class, and its id tells it from others with its stem
            return digest(self.id, plain_text(self.stem))
        passages = [
            [(part.kind, part.text, part.media or part.source) for part in passage]
            for passage in (self.shared, self.stem, *self.options)
        ]
        return digest(passages, self.focus, self.answer, self.hint, self.feedback)


@dataclass(frozen=True)
class RawKC:
    question: str  # Question.id
    name: str
    description: str
    topic: str | None = None  # None unless it is a skill from a list for the whole course

    @cached_property
    def id(self) -> int:
        """The same for as long as the content is, and small enough for JavaScript to hold."""
        return int(digest(self.question, self.name, self.description)[:13], 16)
