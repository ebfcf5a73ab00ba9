"""Recognising content among uploaded files, each by what it holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kcdash.content.markup import FindMedia
from kcdash.content.media import MediaFiles
from kcdash.content.xml import Element, parse_xml
from kcdash.domain.question import Question
from kcdash.errors import KcdashError
from kcdash.files.tables import read_small_table
from kcdash.files.text import decode
from kcdash.files.uploads import InputFile
from kcdash.formats import kcluster, question_table
from kcdash.formats.datashop import problem_content
from kcdash.formats.oli import package as oli_package
from kcdash.progress import Progress, silent
from kcdash.words import count

HEAD_BYTES = 64 * 1024
MOST_BYTES = 100 * 2**20  # of one page, assessment or question file
# The other files of an OLI course package, which hold no questions.
_OLI_SUPPORT = ("package", "organization", "workbook_page", "objectives", "skills_model", "skills")


@dataclass(frozen=True)
class ContentBundle:
    questions: list[Question]
    media: dict[str, bytes]
    used: list[InputFile]
    notes: list[str]


def read_content(sources: Sequence[InputFile], progress: Progress = silent) -> ContentBundle:
    """Every question in the sources, with its media. Sources that are not content are ignored."""
    reader = _Reader(sources)
    for done, source in enumerate(sources):
        progress(done / len(sources), "Reading questions")
        reader.read(source)
    questions = reader.questions()
    missing = {part.source for question in questions for part in question.parts() if part.missing}
    if missing:
        reader.notes.append(f"Questions show {count(len(missing), 'media file')} that the upload lacks.")
    return ContentBundle(
        questions, reader.media.stored, reader.used + reader.media.used, reader.notes + reader.media.notes
    )


class _Reader:
    def __init__(self, sources: Sequence[InputFile]) -> None:
        self.media = MediaFiles(sources)
        self.used: list[InputFile] = []
        self.notes: list[str] = []
        self._from_pages: list[Question] = []
        self._from_lists: list[Question] = []
        self._assessments: list[tuple[Element, InputFile]] = []
        self._pools: dict[str, Element] = {}

    def read(self, source: InputFile) -> None:
        head = source.head(HEAD_BYTES)
        root = oli_package.root_name(head)
        if problem_content.is_page(head):
            self._from_pages += problem_content.read_page(self._xml(source), self._beside(source))
        elif root == "assessment":
            self._assessments.append((self._xml(source), source))
        elif root == "pool":
            pool = self._xml(source)
            self._pools[pool.get("id", "")] = pool
        elif kcluster.is_question_file(head):
            text = decode(_whole(source))
            self._from_lists += kcluster.read_questions(text, source.name, self._beside(source))
        elif root not in _OLI_SUPPORT and not self._read_table(source):
            return
        self.used.append(source)

    def questions(self) -> list[Question]:
        """Of two kinds of file that give one question, the richer or the instructor's own wins."""
        authored = [
            question
            for root, source in self._assessments
            for question in oli_package.read_assessment(root, self._pools, self._beside(source))
        ]
        versions = _by_id(self._from_pages) | _by_id(authored) | _by_id(self._from_lists)
        if clashes := [question_id for question_id, found in versions.items() if len(found) > 1]:
            self.notes.append(
                f"Different questions go by one name in {count(len(clashes), 'case')}, such as {clashes[0]}. "
                "Link their items by hand."
            )
        return [
            replace(question, id=f"{question.id} (version {number})") if number > 1 else question
            for found in versions.values()
            for number, question in enumerate(found, 1)
        ]

    def _read_table(self, source: InputFile) -> bool:
        if not question_table.is_question_table(source):
            return False
        table = read_small_table(source)
        questions, notes = question_table.read_questions(table, source.name, self._beside(source))
        self._from_lists += questions
        self.notes += notes
        return True

    def _xml(self, source: InputFile) -> Element:
        root, well_formed = parse_xml(_whole(source), source.name)
        if not well_formed:
            self.notes.append(f"{source.name} is damaged, so some of its questions may be missing.")
        return root

    def _beside(self, source: InputFile) -> FindMedia:
        return lambda kind, link, alt: self.media.parts(kind, link, alt, source)


def _whole(source: InputFile) -> bytes:
    if source.size > MOST_BYTES:
        raise KcdashError(f"{source.name} is larger than {MOST_BYTES // 2**20} MB, the limit for questions.")
    return source.read_bytes()


def _by_id(questions: Iterable[Question]) -> dict[str, list[Question]]:
    """The differing questions under each id. Repeats, such as a row for each KC, pool their labels."""
    versions: dict[str, dict[str, Question]] = defaultdict(dict)
    for question in questions:
        first = versions[question.id].setdefault(question.digest, question)
        if first is not question:
            labels = {
                model: tuple(dict.fromkeys(first.labels.get(model, ()) + question.labels.get(model, ())))
                for model in {**first.labels, **question.labels}
            }
            versions[question.id][question.digest] = replace(first, labels=labels)
    return {question_id: list(found.values()) for question_id, found in versions.items()}
