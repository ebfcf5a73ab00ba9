"""Moodle XML, and the advice for the two other forms in which Moodle's questions come."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from kcdash.content.cells import plain, read_cell
from kcdash.content.markup import FindMedia, Kind, words
from kcdash.content.xml import Element
from kcdash.domain.question import Passage, Question
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.values import number
from kcdash.importing.formats.banks.bank import bank_contents, html_passage
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.reader import Reader, Upload
from kcdash.progress import Progress

_NO_QUESTION = ("description", "random")
_WITH_OPTIONS = (
    "multichoice",
    "truefalse",
    "multichoiceset",
    "oumultiresponse",
    "calculatedmulti",
    "ordering",
)
_GAP = re.compile(r"\{\d*:[A-Z_]+:((?:\\.|[^\\{}])*+)\}")  # of a cloze question: {1:MC:=right~wrong}
_GIFT_QUESTION = re.compile(r"\{\s*(?:[=~#]|(?:T|F|TRUE|FALSE)\s*[}#])")
_EXPORT_INSTEAD = "In Moodle, open the course's Question bank, choose Export, and take Moodle XML format."


def _text(element: Element | None, find_media: FindMedia) -> Passage:
    """An element's `text`, with the pictures that are packed beside it."""
    if element is None:
        return ()
    packed = {file.get("name"): file.text or "" for file in element.findall("file")}

    def find_packed(kind: Kind, link: str, alt: str) -> Passage:
        name = unquote(link.partition("?")[0]).rpartition("/")[2]
        if name not in packed:
            return find_media(kind, link, alt)
        parts = find_media(kind, "data:application/octet-stream;base64," + "".join(packed[name].split()), alt)
        return tuple(replace(part, source=name) for part in parts)

    text = element.findtext("text") or ""
    if element.get("format") == "html":
        return html_passage(text, find_packed)
    return plain(text) if element.get("format") == "plain_text" else read_cell(text, find_packed)


def _question(element: Element, category: str, find_media: FindMedia) -> Question:
    answers = [
        (_text(one, find_media), number(one.get("fraction", "")) or 0) for one in element.findall("answer")
    ]
    best = max((fraction for _, fraction in answers), default=0)
    # Several boxes to tick share the points. Otherwise, lesser answers only earn part of them.
    least = best if best >= 100 else 0
    right = [words(text) for text, fraction in answers if fraction > 0 and fraction >= least]
    options = [text for text, _ in answers] if element.get("type") in _WITH_OPTIONS else []
    for pair in element.findall("subquestion"):
        prompt, match = _text(pair, find_media), _text(pair.find("answer"), find_media)
        options += [prompt, match]
        right += [f"{words(prompt)} → {words(match)}"] if prompt else []
    options += [
        _text(one, find_media) for one in element.findall("selectoption") + element.findall("dragbox")
    ]
    stem = _text(element.find("questiontext"), find_media)
    if element.get("type") in ("cloze", "multianswer"):
        gaps = (gap for part in stem for gap in _GAP.findall(part.text))
        right += [key for gap in gaps for key in re.findall(r"(?:^|~)(?:=|%100%)([^~#]*)", gap)]
        stem = tuple(replace(part, text=_GAP.sub("____", part.text)) for part in stem)
    name = (element.findtext("name/text") or "").strip()
    return Question(
        (element.findtext("idnumber") or "").strip() or (category and f"{category}/{name}"),
        stem,
        name,
        options=tuple(dict.fromkeys(filter(None, options))),
        answer="; ".join(right),
        hint="\n".join(words(_text(hint, find_media)) for hint in element.findall("hint")),
        feedback=words(_text(element.find("generalfeedback"), find_media)),
    )


def _read(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    root, notes = file.read_xml()
    questions, category = [], ""
    for element in root.findall("question"):
        if element.get("type") == "category":
            category = (element.findtext("category/text") or "").strip().rpartition("/")[2]
        elif element.get("type") not in _NO_QUESTION:
            questions.append(_question(element, category, upload.media_beside(file)))
    return bank_contents(file, questions, notes)


def _recognises(file: InputFile, upload: Upload) -> bool:
    return file.root_name == "quiz" and bool(re.search(r"<question\s+type\s*=", file.beginning()))


def check_usable(file: InputFile) -> None:
    """Say what to export instead, if a file that no reader took is GIFT or a Moodle backup."""
    name = PurePosixPath(file.name)
    if ".mbz" in (name.suffix.lower(), PurePosixPath(file.archive or "").suffix.lower()) or (
        name.name == "moodle_backup.xml"
    ):
        raise KcdashError(
            f"{file.archive or file.name} is a Moodle backup, which kcdash does not read. {_EXPORT_INSTEAD} "
            "For results, download each quiz's Grades and Responses reports."
        )
    if name.suffix.lower() == ".gift" or (not file.root_name and _GIFT_QUESTION.search(file.beginning())):
        raise KcdashError(f"{file.name} is in GIFT format, which kcdash does not read. {_EXPORT_INSTEAD}")


READER = Reader("Moodle XML questions", _recognises, _read)
