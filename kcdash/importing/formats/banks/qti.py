"""QTI 1.2, in which Canvas, Brightspace and Common Cartridge export questions."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from kcdash.content.cells import plain
from kcdash.content.markup import FindMedia, words
from kcdash.content.text_matching import bare_text, places
from kcdash.content.xml import Element, tag_of
from kcdash.domain.question import Passage, Question
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.values import number
from kcdash.importing.formats.banks.bank import bank_contents, html_passage
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.reader import Reader, Upload
from kcdash.progress import Progress

_RESPONSES = ("response_lid", "response_str", "response_num", "response_grp")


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
            parts += html_passage(text, find_media) if is_html else plain(text)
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


def _question(item: Element, find_media: FindMedia) -> Question | None:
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


def _questions(part: Element, find_media: FindMedia) -> list[Question]:
    """Those of a quiz, a bank or a single item."""
    found = [(item, one) for item in _all(part, "item") if (one := _question(item, find_media))]
    if tag_of(part) != "assessment":
        return [question for _, question in found]
    # Results list the fixed questions in the quiz's order, then those of its groups as students drew them.
    groups = {selection.getparent().getparent() for selection in _all(part, "selection")}
    fixed = [question for item, question in found if groups.isdisjoint(item.iterancestors())]
    drawn = [question for item, question in found if not groups.isdisjoint(item.iterancestors())]
    placed = places(part.get("title", ""), [bare_text(question.stem) for question in fixed + drawn])
    return [replace(question, place=place) for question, place in zip(fixed, placed, strict=False)] + drawn


def _read(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    root, notes = file.read_xml()
    find_media = upload.media_beside(file)
    questions = [question for part in root if tag_of(part) for question in _questions(part, find_media)]
    if next(_all(root, "sourcebank_ref"), None) is not None:
        notes.append(
            f"{file.name} draws questions from a question bank. Export the whole course to get those."
        )
    return bank_contents(file, questions, notes)


def _is_paperwork(file: InputFile, upload: Upload) -> bool:
    """The files that only list a package's quizzes and their settings."""
    named = PurePosixPath(file.name).name in ("imsmanifest.xml", "assessment_meta.xml")
    return named and file.given in upload.once(_packages)


def _packages(upload: Upload) -> set[int]:
    return {file.given for file in upload.files if _recognises(file, upload)}


def _recognises(file: InputFile, upload: Upload) -> bool:
    return file.root_name.rpartition(":")[2] == "questestinterop"


READER = Reader("QTI questions", _recognises, _read)
PAPERWORK_READER = Reader(READER.kind, _is_paperwork, lambda file, upload, progress: Contents())
