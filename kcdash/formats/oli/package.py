"""The assessments of a course in OLI's authoring XML."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy

from lxml import etree

from kcdash.content.markup import FindMedia, passage
from kcdash.content.xml import Element, tag_of
from kcdash.domain.question import Passage, Question
from kcdash.formats.oli.questions import ACTIONS, questions_of

_ROOT = re.compile(rb"<([A-Za-z_][\w:]*)")
_CONTAINERS = ("page", "section", "selection", "pool")


def root_name(head: bytes) -> str:
    """The first element's name, if the bytes begin an XML file."""
    found = _ROOT.search(re.sub(rb"(?s)<!--.*?(-->|$)|<!ENTITY[^>]*>", b"", head))
    return found[1].decode() if found and head.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<" else ""


def read_assessment(root: Element, pools: Mapping[str, Element], find_media: FindMedia) -> list[Question]:
    """An assessment's id is its Problem Name. A pool's questions belong to each problem that uses it."""
    return [
        question
        for element, shared in _with_shared_text(root, (), pools, find_media)
        for question in questions_of(root.get("id", ""), _as_inline_question(element), shared, find_media)
    ]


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
