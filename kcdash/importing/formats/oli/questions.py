"""One OLI question element, in the vocabulary of OLI's inline assessments, as a question for each input."""

from dataclasses import replace
from typing import NamedTuple

from kcdash.content.markup import FindMedia, passage, words
from kcdash.content.xml import Element
from kcdash.digest import digest
from kcdash.domain.question import OliInput, Part, Passage, Question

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


class _Response(NamedTuple):
    match: str
    correct: bool
    feedback: str


def questions_of(problem: str, element: Element, shared: Passage, find_media: FindMedia) -> list[Question]:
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
