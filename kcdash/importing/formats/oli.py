"""The assessments of a course in the authoring XML of CMU's Open Learning Initiative (OLI)."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from lxml import etree

from kcdash.content.markup import FindMedia, passage, words
from kcdash.content.xml import Element, tag_of
from kcdash.digest import digest
from kcdash.domain.question import OliInput, Part, Passage, Question
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.formats.reader import QUESTION_CONTENT, Contents, Reader, Upload
from kcdash.progress import Progress

# Each kind of input, and the action that ends its steps' names.
ACTIONS = {
    "multiple_choice": "UpdateRadioButton",
    "fill_in_the_blank": "UpdateComboBox",
    "text": "UpdateTextField",
    "numeric": "UpdateNumberField",
    "short_answer": "UpdateShortAnswer",
    "essay": "UpdateShortAnswer",
    "image_hotspot": "UpdateHotspotSingle",
    "ordering": "",
}
BLANK = "___"

_WITH_QUESTIONS = ("assessment", "pool")
_WITHOUT_QUESTIONS = ("package", "organization", "workbook_page", "objectives", "skills_model", "skills")
# An id such as q1, which another assessment may well use for another question.
_PLAIN_ID = re.compile(r"[A-Za-z]{0,8}_?\d{0,3}")
_CONTAINERS = ("page", "section", "selection", "pool")


class _Response(NamedTuple):
    match: str
    correct: bool
    feedback: str


def questions_of(problem: str, element: Element, shared: Passage, find_media: FindMedia) -> list[Question]:
    """A question for each input of an element, which is in the vocabulary of inline assessments."""
    body = element.find("body")
    inputs = list(element.iter(*ACTIONS))
    blanks = [node for node in inputs if body is not None and body in node.iterancestors()]
    marks = {node: BLANK if len(blanks) == 1 else f"{BLANK}({n})" for n, node in enumerate(blanks, 1)}
    stem = () if body is None else passage(body, find_media, stand_ins=marks)
    pairs = _pairs(inputs, element.findall("part"))
    prompt = Question("", stem, problem, shared=shared)
    questions = []
    for number, (field, part) in enumerate(pairs, 1):
        question = _question(prompt, element.get("id", ""), number, field, part, find_media)
        if len(pairs) > 1:
            place = f"blank {marks[field]}" if field in marks else f"input {number} of {len(pairs)}"
            title = "" if part is None else " ".join(part.findtext("title", "").split())
            question = replace(question, focus=f"{place}: {title}" if title else place)
        questions.append(question)
    if len(questions) == 1:
        return questions
    whole = digest([question.digest for question in questions])
    return [replace(question, prompt=whole) for question in questions]


def _pairs(inputs: list[Element], parts: list[Element]) -> list[tuple[Element | None, Element | None]]:
    """Each input with its part: by reference, then by equal id, then by position."""
    if not inputs:
        return [(None, part) for part in parts] or [(None, None)]
    by_name = {part.get("id"): part for part in parts} | {
        name: part for part in parts for name in _referenced(part)
    }
    paired = {field: by_name[name] for field in inputs if (name := _name(field)) and name in by_name}
    spare = (part for part in parts if part not in paired.values())
    return [(field, paired[field] if field in paired else next(spare, None)) for field in inputs]


def _name(field: Element) -> str:
    return field.get("id") or field.get("input", "")


def _referenced(part: Element) -> list[str]:
    return list(dict.fromkeys(node.get("input") for node in part.iter() if node.get("input")))


def _question(
    prompt: Question,
    question_id: str,
    number: int,
    field: Element | None,
    part: Element | None,
    find_media: FindMedia,
) -> Question:
    name = "" if field is None else _name(field)
    referenced = [] if part is None else _referenced(part)
    ids = OliInput(
        question_id,
        name,
        referenced_as=referenced[0] if len(referenced) == 1 else "",
        part="" if part is None else part.get("id", ""),
        position="" if name else f"i{number}",
    )
    key = f"{question_id}_{name or (field is None and (ids.referenced_as or ids.part)) or ids.position}"
    choices = {} if field is None else _choices(field, find_media)
    responses = [] if part is None else _responses(part, name, find_media)
    right = [response.match for response in responses if response.correct and response.match != "*"]
    separator = " → " if field is not None and field.tag == "ordering" else "; "

    def spelled(match: str) -> str:
        values = [match] if match in choices or not choices else match.split(",")
        return separator.join(_choice_words(value.strip(), choices) for value in values)

    def texts(tag: str) -> list[str]:
        return [] if part is None else [words(passage(node, find_media)) for node in part.iter(tag)]

    feedback = [response.feedback for response in responses if response.correct] + texts("explanation")
    feedback += [
        f"If {'wrong' if match == '*' else f'“{spelled(match)}”'}: {text}"
        for match, correct, text in responses
        if text and not correct
    ]
    return replace(
        prompt,
        id=f"{prompt.problem}/{key}",
        step=f"{key} {_action(field, right)}".strip(),
        stem=prompt.stem + _hotspot_picture(field, find_media),
        options=tuple(option for option in choices.values() if option),
        answer=_lines([spelled(match) for match in right]),
        hint=_lines(texts("hint")),
        feedback=_lines(feedback),
        oli=ids,
    )


def _action(field: Element | None, right: list[str]) -> str:
    if field is None:
        return ACTIONS["essay"]
    # Quizzes lose `select`, which leaves a list of right choices as the only sign of check boxes.
    several = field.get("select") == "multiple" or any("," in match for match in right)
    plural = {"multiple_choice": "UpdateCheckbox", "image_hotspot": "UpdateHotspotMultiple"}
    return plural[field.tag] if several and field.tag in plural else ACTIONS[field.tag]


def _choices(field: Element, find_media: FindMedia) -> dict[str, Passage]:
    regions = (node.get("value") or node.get("title", "") for node in field.iter("hotspot", "area"))
    return {
        **{node.get("value", ""): passage(node, find_media) for node in field.iter("choice")},
        **{region: (Part("text", region),) for region in regions if region},
    }


def _choice_words(value: str, choices: dict[str, Passage]) -> str:
    if value not in choices:
        return value
    text = " ".join(part.text for part in choices[value] if part.text)
    return text or f"option {list(choices).index(value) + 1}"


def _hotspot_picture(field: Element | None, find_media: FindMedia) -> Passage:
    if field is None or field.tag != "image_hotspot":
        return ()
    pictures = (node for node in field.iter(field.tag, "img", "image") if node.get("src"))
    return tuple(
        part for node in pictures for part in find_media("image", node.get("src"), node.get("alt", ""))
    )


def _responses(part: Element, input_name: str, find_media: FindMedia) -> list[_Response]:
    """The part's responses that concern one input."""
    responses = []
    for response in part.iter("response", "response_mult"):
        matches = {
            node.get("input", ""): node.get("match")
            for node in response.iter()
            if node.get("match") is not None
        }
        own = input_name in matches or "" in matches or len(_referenced(part)) == 1
        if matches and own:
            match = matches.get(input_name, next(iter(matches.values())))
            responses.append(_Response(match, _is_correct(response), _feedback(response, find_media)))
    return responses


def _is_correct(response: Element) -> bool:
    try:
        return float(response.get("score", "0")) > 0
    except ValueError:
        return False


def _feedback(response: Element, find_media: FindMedia) -> str:
    given = [words(passage(node, find_media)) for node in response.iter("feedback")]
    comments = [comment.text.strip() for comment in response.xpath("comment()")]
    return _lines(given or [text for text in comments if "intentionally empty" not in text])


def _lines(texts: list[str]) -> str:
    return "\n".join(dict.fromkeys(text for text in texts if text))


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
