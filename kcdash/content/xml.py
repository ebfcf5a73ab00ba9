"""Parsing uploaded XML without loading a DTD or expanding a bomb."""

import re
from html.entities import name2codepoint
from typing import TypeAlias

from lxml import etree

from kcdash.errors import KcdashError

Element: TypeAlias = etree._Element

_NAMED_ENTITY = re.compile(rb"&(\w+);")


def parse_xml(data: bytes, name: str) -> tuple[Element, bool]:
    """The root, and whether the file was well formed. What can be read of a damaged file is kept."""
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, load_dtd=False, recover=True)
    try:
        root = etree.fromstring(_NAMED_ENTITY.sub(_numbered, data.lstrip()), parser)
    except etree.XMLSyntaxError:
        root = None
    if any(error.type_name in ("ERR_RESOURCE_LIMIT", "ERR_ENTITY_LOOP") for error in parser.error_log):
        raise KcdashError(f"{name} is nested too deeply or expands to far more than its size.")
    if root is None:
        raise KcdashError(f"{name} is not readable XML.")
    return root, not parser.error_log.filter_from_fatals()


def tag_of(element: Element) -> str:
    """The name without its namespace; empty for a comment."""
    return re.sub(r".*[}:]", "", element.tag) if isinstance(element.tag, str) else ""


def _numbered(entity: re.Match[bytes]) -> bytes:
    """HTML's entities, which OLI's unloaded DTDs would have defined."""
    code = name2codepoint.get(entity[1].decode())
    return b"&#%d;" % code if code else entity[0]
