"""The assessments of a course in OLI's authoring XML."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from kcdash.content.markup import FindMedia, passage
from kcdash.content.xml import Element, tag_of
from kcdash.domain.question import Passage, Question
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.oli.questions import ACTIONS, questions_of
from kcdash.importing.formats.reader import QUESTION_CONTENT, Reader, Upload
from kcdash.progress import Progress

_WITH_QUESTIONS = ("assessment", "pool")
_WITHOUT_QUESTIONS = ("package", "organization", "workbook_page", "objectives", "skills_model", "skills")
# An id such as q1, which another assessment may well use for another question.
_PLAIN_ID = re.compile(r"[A-Za-z]{0,8}_?\d{0,3}")
_CONTAINERS = ("page", "section", "selection", "pool")


class _Package:
    """The assessments and pools of an import, parsed together since they refer to each other."""

    def __init__(self, upload: Upload) -> None:
        self.files = {file: file.read_xml() for file in upload.files if file.root_name in _WITH_QUESTIONS}
        roots = [root for root, _ in self.files.values()]
        self.pools = {root.get("id", ""): root for root in roots if tag_of(root) == "pool"}
        references = (node for root in roots for node in root.iter() if tag_of(node) == "pool_ref")
        self.used_pools = {node.get("idref") for node in references}


def _recognises(file: InputFile, upload: Upload) -> bool:
    return file.root_name in _WITH_QUESTIONS + _WITHOUT_QUESTIONS


def _read(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    """An assessment's id is its Problem Name. A pool's questions belong to each problem that uses it.

    A pool that no assessment uses stands as a problem of its own.
    """
    package, find_media = upload.once(_Package), upload.media_beside(file)
    if file not in package.files:
        return Contents()
    root, notes = package.files[file]
    is_pool = tag_of(root) == "pool"
    if is_pool and root.get("id") in package.used_pools:
        return Contents(notes=notes)
    questions = [
        question
        for element, shared in _with_shared_text(root, (), package.pools, find_media)
        for question in questions_of(root.get("id", ""), _as_inline_question(element), shared, find_media)
    ]
    return Contents(questions=list(map(_under_any_problem, questions)) if is_pool else questions, notes=notes)


def _under_any_problem(question: Question) -> Question:
    """Students met it in an assessment that the upload lacks, so only its step's name can find its items."""
    if question.oli is None or _PLAIN_ID.fullmatch(question.oli.question):
        return question
    inputs = (question.oli.id, question.oli.referenced_as, question.oli.part, question.oli.position)
    keys = dict.fromkeys(f"{question.oli.question}_{name}" for name in inputs if name)
    return replace(question, step_names=tuple(keys))


def _with_shared_text(
    container: Element, shared: Passage, pools: Mapping[str, Element], find_media: FindMedia
) -> Iterator[tuple[Element, Passage]]:
    """Each question with the content that stands before it on its page, or else the first that follows."""
    blocks = {child: passage(child, find_media) for child in container if tag_of(child) == "content"}
    first = next(iter(blocks.values()), ())
    before: Passage = ()
    for child in container:
        tag, seen = tag_of(child), shared + (before or first)
        if child in blocks:
            before += blocks[child]
        elif tag == "question" or tag in ACTIONS:
            yield child, seen
        elif tag in _CONTAINERS:
            yield from _with_shared_text(child, seen, pools, find_media)
        elif tag == "pool_ref" and child.get("idref") in pools:
            yield from _with_shared_text(pools[child.get("idref")], seen, {}, find_media)


def _as_inline_question(original: Element) -> Element:
    """In a quiz, the question's element names the kind of its inputs. Inputs go where they are shown."""
    question = deepcopy(original)
    for element in question.iter(etree.Element):
        element.tag = tag_of(element)
    if question.tag != "question":
        for field in question.iter("input", "image_input"):
            field.tag = "image_hotspot" if field.tag == "image_input" else question.tag
            field.set("select", question.get("select", "single"))
        question.tag = "question"
    fields = {field.get("id"): field for field in question if field.tag in ACTIONS}
    for reference in list(question.iter("input_ref")):
        if (field := fields.pop(reference.get("input"), None)) is not None:
            field.tail = reference.tail
            reference.getparent().replace(reference, field)
    return question


READER = Reader(QUESTION_CONTENT, _recognises, _read, question_rank=-1)
