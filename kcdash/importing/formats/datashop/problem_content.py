"""The pages of DataShop's "Download Problem Content" zip."""

import re

from lxml import etree

from kcdash.content.markup import FindMedia, passage
from kcdash.content.xml import Element, tag_of
from kcdash.domain.question import Question
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.formats.oli import questions_of
from kcdash.importing.formats.reader import QUESTION_CONTENT, Contents, Reader, Upload
from kcdash.progress import Progress

_VALUE_SUFFIX = re.compile(r"\(value: [^\n]*\)\s*$")


def _recognises(file: InputFile, upload: Upload) -> bool:
    text = file.beginning()
    return "<html" in text[:1000].lower() and ('"problem-name"' in text or '"pc-meta-data"' in text)


def _read(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    root, notes = file.read_xml()
    questions = []
    for problem in _with_class(root, "problem"):
        if headings := _with_class(problem, "problem-name"):
            name = " ".join("".join(headings[0].itertext()).split())
            questions += _read_problem(name, problem, upload.media_beside(file))
    return Contents(questions=questions, notes=notes)


def _read_problem(name: str, problem: Element, find_media: FindMedia) -> list[Question]:
    elements = [element for element in _with_class(problem, "oli-question") if tag_of(element) == "div"]
    if not elements:
        return _tutor_problem(name, problem, find_media)
    questions = []
    for element in elements:
        _restore_oli_names(element)
        blocks = element.findall("body//content")
        shared = tuple(part for block in blocks for part in passage(block, find_media))
        etree.strip_elements(element, "content", with_tail=False)
        questions += questions_of(name, element, shared, find_media)
    return questions


def _tutor_problem(name: str, problem: Element, find_media: FindMedia) -> list[Question]:
    """A problem from outside OLI has one prompt for all its steps. Its listed skills are people's labels."""
    skills = dict.fromkeys(_with_class(problem, "problem-skills"), "")
    shown = _with_class(problem, "problem-prompt")
    shown += [
        element.getparent() if tag_of(element) == "img" else element
        for element in _with_class(problem, "problem-screenshot")
        if not set(element.iterancestors()) & set(shown)
    ]
    stem = tuple(part for element in shown for part in passage(element, find_media, stand_ins=skills))
    return [Question(name, stem, name)] if stem else []


def _restore_oli_names(question: Element) -> None:
    """Turn `<div class="oli-fill-in-the-blank">` and its like back into the elements that OLI's XML has."""
    for element in list(question.iterdescendants(etree.Element)):
        kind = next((name[4:] for name in element.get("class", "").split() if name.startswith("oli-")), "")
        if tag_of(element) == "option" and element.get("value") != "--":
            kind = "choice"
        name = kind.replace("-", "_") or tag_of(element)
        element.tag = name if name.isascii() and name.isidentifier() else "div"  # as in a damaged page
        if kind == "choice":
            if len(element):
                element[-1].tail = _VALUE_SUFFIX.sub("", element[-1].tail or "")
            else:
                element.text = _VALUE_SUFFIX.sub("", element.text or "")


def _with_class(element: Element, name: str) -> list[Element]:
    return [node for node in element.iterdescendants(etree.Element) if name in node.get("class", "").split()]


# These pages are generated from OLI's XML, and lose some of it.
READER = Reader(QUESTION_CONTENT, _recognises, _read, question_rank=-2)
