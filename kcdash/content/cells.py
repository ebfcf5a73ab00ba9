"""A table's cell, which may be HTML, or plain text with `<` and `>` in it, or both."""

import html
import html.entities
import re
from urllib.parse import quote

import lxml.html

from kcdash.content.markup import BLOCKS, FindMedia, passage
from kcdash.content.xml import Element
from kcdash.domain.question import Part, Passage

_LINE_TAGS = BLOCKS | {"br", "li", "table", "pre", "textarea"}
_INLINE_TAGS = re.compile(
    "a|b|i|u|s|em|strong|span|font|code|tt|kbd|var|samp|sub|sup|small|big|mark|del|ins|strike|abbr|cite"
    "|label|html|head|body|style|meta|link|thead|tbody|tfoot|td|th|col|colgroup"
    "|img|audio|video|source|object|embed|param|iframe|script"
    "|math|semantics|annotation|m(i|n|o|text|space|row|style|frac|sqrt|root|sub|sup|subsup|under|over"
    "|underover|fenced|table|tr|td|padded|phantom|enclose)"
)
_NEVER_CLOSED = frozenset(["br", "hr", "img", "audio", "source", "embed", "param", "meta", "link", "col"])
_MAY_STAY_OPEN = frozenset(["p", "li", "tr", "td", "th", "dt", "dd", "center", "font", "div"])
# Every attribute needs a value, or `a<b and c>d` would be a tag.
_TAG = re.compile(
    r"""<(?P<closing>/?)(?:\w+:)?(?P<name>[a-z][a-z0-9]*+)
    (?P<attributes>(?:\s*+(?:[\w:-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)|controls|autoplay|loop|nowrap))*+)
    \s*+/?>""",
    re.VERBOSE | re.IGNORECASE,
)
_UNSEEN = re.compile(r"<!doctype[^<>]*>|<!--(?:(?!<!--).)*?-->", re.IGNORECASE | re.DOTALL)
_SVG = re.compile(r"<svg\s(?:(?!<svg\s).)*?</svg>", re.DOTALL)
_ENTITY = re.compile(r"&#?\w+;")


def read_cell(text: str, find_media: FindMedia) -> Passage:
    tree, keep_lines = _parse(text)
    shown = passage(tree, find_media, keep_lines=keep_lines) if tree is not None else ()
    # Markup that shows nothing, such as the option `<br>`, was meant as text.
    return shown or plain(_unescaped(text))


def read_options(text: str, find_media: FindMedia) -> tuple[Passage, ...]:
    """One option for each line, or for each item of an HTML list."""
    tree, _ = _parse(text)
    listed = [] if tree is None else tree.xpath("//li[not(ancestor::li)]")
    lines = (line.strip() for line in text.splitlines())
    options = [passage(item, find_media) for item in listed] or [
        read_cell(line, find_media) for line in lines
    ]
    return tuple(option for option in options if option)


def plain(text: str) -> Passage:
    lines = "\n".join(line.rstrip() for line in text.strip().splitlines())
    return (Part("text", lines),) if lines else ()


def _parse(text: str) -> tuple[Element | None, bool]:
    """The cell's tree, if it has real tags, and whether its own line breaks are all that it has."""
    if "<" not in text:
        return None, True
    text = _SVG.sub(_as_image, text)
    tags = _real_tags(text)
    if not tags:
        return None, True
    starts = [0, *(tag.end() for tag in tags)]
    between = [
        text[start:end] for start, end in zip(starts, [*(tag.start() for tag in tags), None], strict=True)
    ]
    escaped = [html.escape(_unescaped(_UNSEEN.sub("", piece)), quote=False) for piece in between]
    source = "".join(piece + tag for piece, tag in zip(escaped, [*map(_mended, tags), ""], strict=True))
    tree = lxml.html.document_fromstring(f"<body>{source}", lxml.html.HTMLParser(huge_tree=True))
    return tree, not any(tag["name"].lower() in _LINE_TAGS for tag in tags)


def _real_tags(text: str) -> list[re.Match[str]]:
    """Tags that are markup, unlike those of `List<String>`, `Box<B>` or "the <p> element"."""
    known = [tag for tag in _TAG.finditer(text) if _is_known(tag["name"].lower())]
    closed = {tag["name"].lower() for tag in known if tag["closing"] or tag[0].endswith("/>")}
    # A bare <script> holds an example, which must stay visible. One with a type or source does not.
    if not any(tag["name"].lower() == "script" and tag["attributes"] for tag in known):
        closed.discard("script")

    def certain(tag: re.Match[str]) -> bool:
        name = tag["name"].lower()
        return name in closed or name == "br" or (name in _NEVER_CLOSED and bool(tag["attributes"]))

    if not any(map(certain, known)):
        return []
    return [tag for tag in known if certain(tag) or tag["name"].lower() in {*_MAY_STAY_OPEN, "hr"}]


def _is_known(name: str) -> bool:
    return name in _LINE_TAGS or bool(_INLINE_TAGS.fullmatch(name))


def _mended(tag: re.Match[str]) -> str:
    """As browsers read it: `</br>` breaks the line, and a player that is never closed holds nothing."""
    name = tag["name"].lower()
    if name == "br":
        return "<br>"
    if name in ("embed", "source") or (name == "audio" and "src" in tag["attributes"].lower()):
        return f"{tag[0]}</{name}>"
    return tag[0]


def _as_image(svg: re.Match[str]) -> str:
    drawing = (
        svg[0] if "xmlns=" in svg[0] else svg[0].replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
    )
    return f'<img src="data:image/svg+xml,{quote(drawing)}">'


def _unescaped(text: str) -> str:
    """Only whole entities: `html.unescape` alone would turn `a&copy` into `a©`."""
    return _ENTITY.sub(lambda entity: _decoded(entity[0]), text)


def _decoded(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" or entity[1:] in html.entities.html5 else entity
