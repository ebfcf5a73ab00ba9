"""What the readers of question banks share."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import lxml.html

from kcdash.content.formulas import delimited
from kcdash.content.markup import FindMedia, passage
from kcdash.domain.question import Passage, Question
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.formats.contents import Contents
from kcdash.words import count

# What Canvas calls a question by itself, so that every quiz has these names.
_DEFAULT_NAME = re.compile(r"(Question( \d+)?)?")


def html_passage(markup: str, find_media: FindMedia) -> Passage:
    tree = lxml.html.document_fromstring(f"<body>{markup}", lxml.html.HTMLParser(huge_tree=True))
    # Canvas shows a formula as a picture from its server, and keeps the LaTeX beside it.
    formulas = {
        image: delimited(latex) for image in tree.iter("img") if (latex := image.get("data-equation-content"))
    }
    return passage(tree, find_media, stand_ins=formulas)


def bank_contents(file: InputFile, questions: Sequence[Question], notes: list[str]) -> Contents:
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
