"""Question banks: QTI 1.2, as Canvas, Brightspace and Common Cartridge export it, and Moodle XML."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

import lxml.html

from kcdash.content.formulas import delimited
from kcdash.content.markup import FindMedia, Kind, passage, plain, read_cell, words
from kcdash.content.matching import bare_text, places
from kcdash.content.xml import Element, tag_of
from kcdash.domain.question import Passage, Question
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.values import number
from kcdash.importing.formats.reader import Contents, Reader, Upload
from kcdash.progress import Progress
from kcdash.words import count

# What Canvas calls a question by itself, so that every quiz has these names.
_DEFAULT_NAME = re.compile(r"(Question( \d+)?)?")

_RESPONSES = ("response_lid", "response_str", "response_num", "response_grp")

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


def _html_passage(markup: str, find_media: FindMedia) -> Passage:
    tree = lxml.html.document_fromstring(f"<body>{markup}", lxml.html.HTMLParser(huge_tree=True))
    # Canvas shows a formula as a picture from its server, and keeps the LaTeX beside it.
    formulas = {
        image: delimited(latex) for image in tree.iter("img") if (latex := image.get("data-equation-content"))
    }
    return passage(tree, find_media, stand_ins=formulas)


def _bank_contents(file: InputFile, questions: Sequence[Question], notes: list[str]) -> Contents:
    """The questions that show something, each with an id and a problem name of its own.

    They come with the platform's id as `id` and the author's name as `problem`, and either may be empty.
    """
    shown = [question for question in questions if question.stem]
    if empty := len(questions) - len(shown):
        notes.append(f"{file.name}: left out {count(empty, 'question')} with no text or picture.")
    if not shown and file.archive is None:
        raise KcdashError(f"{file.name} holds no questions.")
    names = Counter(question.problem for question in shown)
    ids = Counter(question.id for question in shown)
    named = []
    for question in shown:
        name = question.problem
        if names[name] > 1 or _DEFAULT_NAME.fullmatch(name):
            name = f"{question.opening[:60] or name} ({question.digest[:6]})"
        key = question.id if question.id and ids[question.id] == 1 else name
        named.append(replace(question, id=key, problem=name))
    return Contents(questions=named, notes=notes)


def _all(element: Element, *tags: str) -> Iterator[Element]:
    return element.iter(*(f"{{*}}{tag}" for tag in tags))


def _material(element: Element, find_media: FindMedia, *, without: tuple[str, ...] = ()) -> Passage:
    """All that an element shows, but for what is inside the tags in `without`."""
    parts: Passage = ()
    for child in element:
        tag = tag_of(child)
        if tag in ("mattext", "mat_formattedtext"):
            text = "".join(child.itertext())
            is_html = "html" in child.get("texttype", child.get("type", "")).lower()
            parts += _html_passage(text, find_media) if is_html else plain(text)
        elif tag in ("matimage", "mataudio") and child.get("uri"):
            parts += find_media("image" if tag == "matimage" else "audio", child.get("uri"), "")
        elif tag and tag not in without:
            parts += _material(child, find_media, without=without)
    return parts


def _keys(item: Element) -> dict[str, list[str]]:
    """For each response, the values that earn points: the ids of options, or answers to type."""
    keys: dict[str, list[str]] = {}
    for condition in _all(item, "respcondition"):
        changes = [one for one in _all(condition, "setvar") if one.get("action") != "Subtract"]
        if any((number(change.text or "") or 0) > 0 for change in changes):
            for test in _all(condition, "varequal"):
                if not any(tag_of(outer) == "not" for outer in test.iterancestors()):
                    keys.setdefault(test.get("respident", ""), []).append((test.text or "").strip())
    return keys


def _qti_question(item: Element, find_media: FindMedia) -> Question | None:
    presentation = next(_all(item, "presentation"), None)
    if presentation is None or "text_only_question" in (entry.text for entry in _all(item, "fieldentry")):
        return None
    stem = _material(presentation, find_media, without=_RESPONSES)
    keys, responses = _keys(item), list(_all(presentation, *_RESPONSES))
    options: list[Passage] = []
    answers = []
    for response in responses:
        prompt = _material(response, find_media, without=("response_label",))
        labels = {
            label.get("ident"): _material(label, find_media) for label in _all(response, "response_label")
        }
        right = [words(labels.get(key) or plain(key)) for key in keys.get(response.get("ident", ""), ())]
        right = list(dict.fromkeys(filter(None, right)))
        if len(responses) > 1 and prompt:  # one of the things to match, or one of several blanks
            right = [f"{words(prompt)} → {', '.join(right)}"] if right else []
            options.append(prompt)
        else:
            stem += prompt
        options += labels.values()
        answers += right
    feedback = (words(_material(one, find_media)) for one in _all(item, "itemfeedback"))
    return Question(
        item.get("ident", "").strip(),
        stem,
        item.get("title", "").strip(),
        options=tuple(dict.fromkeys(filter(None, options))),
        answer="; ".join(answers),
        feedback="\n".join(dict.fromkeys(filter(None, feedback))),
    )


def _qti_questions(part: Element, find_media: FindMedia) -> list[Question]:
    """Those of a quiz, a bank or a single item."""
    found = [(item, one) for item in _all(part, "item") if (one := _qti_question(item, find_media))]
    if tag_of(part) != "assessment":
        return [question for _, question in found]
    # Results list the fixed questions in the quiz's order, then those of its groups as students drew them.
    groups = {selection.getparent().getparent() for selection in _all(part, "selection")}
    fixed = [question for item, question in found if groups.isdisjoint(item.iterancestors())]
    drawn = [question for item, question in found if not groups.isdisjoint(item.iterancestors())]
    placed = places(part.get("title", ""), [bare_text(question.stem) for question in fixed + drawn])
    return [replace(question, place=place) for question, place in zip(fixed, placed, strict=False)] + drawn


def _read_qti(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    root, notes = file.read_xml()
    find_media = upload.media_beside(file)
    questions = [question for part in root if tag_of(part) for question in _qti_questions(part, find_media)]
    if next(_all(root, "sourcebank_ref"), None) is not None:
        notes.append(
            f"{file.name} draws questions from a question bank. Export the whole course to get those."
        )
    return _bank_contents(file, questions, notes)


def _is_paperwork(file: InputFile, upload: Upload) -> bool:
    """The files that only list a package's quizzes and their settings."""
    named = PurePosixPath(file.name).name in ("imsmanifest.xml", "assessment_meta.xml")
    return named and file.given in upload.once(_packages)


def _packages(upload: Upload) -> set[int]:
    return {file.given for file in upload.files if _is_qti(file, upload)}


def _is_qti(file: InputFile, upload: Upload) -> bool:
    return file.root_name.rpartition(":")[2] == "questestinterop"


QTI_READER = Reader("QTI questions", _is_qti, _read_qti)
QTI_PAPERWORK_READER = Reader(QTI_READER.kind, _is_paperwork, lambda file, upload, progress: Contents())


def _moodle_text(element: Element | None, find_media: FindMedia) -> Passage:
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
        return _html_passage(text, find_packed)
    return plain(text) if element.get("format") == "plain_text" else read_cell(text, find_packed)


def _moodle_question(element: Element, category: str, find_media: FindMedia) -> Question:
    answers = [
        (_moodle_text(one, find_media), number(one.get("fraction", "")) or 0)
        for one in element.findall("answer")
    ]
    best = max((fraction for _, fraction in answers), default=0)
    # Several boxes to tick share the points. Otherwise, lesser answers only earn part of them.
    least = best if best >= 100 else 0
    right = [words(text) for text, fraction in answers if fraction > 0 and fraction >= least]
    options = [text for text, _ in answers] if element.get("type") in _WITH_OPTIONS else []
    for pair in element.findall("subquestion"):
        prompt, match = _moodle_text(pair, find_media), _moodle_text(pair.find("answer"), find_media)
        options += [prompt, match]
        right += [f"{words(prompt)} → {words(match)}"] if prompt else []
    options += [
        _moodle_text(one, find_media) for one in element.findall("selectoption") + element.findall("dragbox")
    ]
    stem = _moodle_text(element.find("questiontext"), find_media)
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
        hint="\n".join(words(_moodle_text(hint, find_media)) for hint in element.findall("hint")),
        feedback=words(_moodle_text(element.find("generalfeedback"), find_media)),
    )


def _read_moodle(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    root, notes = file.read_xml()
    questions, category = [], ""
    for element in root.findall("question"):
        if element.get("type") == "category":
            category = (element.findtext("category/text") or "").strip().rpartition("/")[2]
        elif element.get("type") not in _NO_QUESTION:
            questions.append(_moodle_question(element, category, upload.media_beside(file)))
    return _bank_contents(file, questions, notes)


def _is_moodle(file: InputFile, upload: Upload) -> bool:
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


MOODLE_READER = Reader("Moodle XML questions", _is_moodle, _read_moodle)
