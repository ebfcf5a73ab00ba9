"""From HTML, OLI's XML or a table's cell to a passage: words, tables, code, formulas and media, in order."""

import html
import html.entities
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Literal
from urllib.parse import quote

import lxml.html

from kcdash.content.formulas import delimited, formula_in_link, mathml_to_latex
from kcdash.content.xml import Element, tag_of
from kcdash.domain.question import Part, Passage
from kcdash.errors import KcdashError

Kind = Literal["image", "audio"]
FindMedia = Callable[[Kind, str, str], Passage]  # takes the kind, the link and the alt text

BLOCKS = frozenset(
    {"p", "div", "center", "section", "article", "figure", "figcaption", "caption", "blockquote", "hr"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "dt", "dd", "tr", "title", "definition"}
)
UNSEEN = frozenset(["", "head", "style", "script", "param", "params", "map", "skillref", "noscript"])
AUDIO_FILE = re.compile(r"\.(mp3|wav|ogg|oga|opus|flac|aiff?|m4a)([?#].*)?$", re.IGNORECASE)
_SMALL_DIGITS = {
    "sub": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
    "sup": str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
}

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


def passage(
    element: Element,
    find_media: FindMedia,
    *,
    stand_ins: Mapping[Element, str] | None = None,
    keep_lines: bool = False,
) -> Passage:
    """What is inside an element. `stand_ins` are shown in place of some descendants."""
    writer = _Writer(find_media, stand_ins or {}, keep_lines)
    try:
        writer.inside(element)
    except RecursionError:
        raise KcdashError("A question has HTML tags nested hundreds deep. Simplify its markup.") from None
    return writer.finish()


def words(parts: Passage) -> str:
    """A passage as one text, for fields that hold no media."""
    return "\n".join(part.text or f"[{part.kind}]" for part in parts)


class _Writer:
    def __init__(self, find_media: FindMedia, stand_ins: Mapping[Element, str], keep_lines: bool) -> None:
        self._find_media = find_media
        self._stand_ins = stand_ins
        self._keep_lines = keep_lines
        self._parts: list[Part] = []
        self._pieces: list[str] = []
        self._listed: Counter[Element] = Counter()

    def finish(self) -> Passage:
        self._add(())
        return tuple(self._parts)

    def inside(self, element: Element) -> None:
        self._text(element.text)
        for child in element:
            self._element(child)
            self._text(child.tail)

    def _element(self, element: Element) -> None:
        tag = tag_of(element)
        if element in self._stand_ins:
            self._text(self._stand_ins[element])
        elif tag == "script" and element.get("type", "").startswith("math/tex"):
            self._text(delimited(html.unescape(element.text or "")))
        elif tag == "math":
            self._text(delimited(mathml_to_latex(element)))
        elif tag in ("img", "image"):
            self._image(element)
        elif tag in ("object", "embed", "flash", "audio", "pronunciation", "video", "youtube", "iframe"):
            self._player(element)
        elif tag == "a" and AUDIO_FILE.search(element.get("href", "")):
            self.inside(element)
            self._add(self._find_media("audio", element.get("href"), ""))
        elif tag in ("pre", "textarea", "codeblock", "code_block"):
            self._code(element)
        elif tag == "table":
            self._table(element)
        elif tag in _SMALL_DIGITS:
            self._script(tag, self._alone(element))
        elif tag == "br":
            self._pieces.append("\n")
        elif tag == "li":
            self._new_line()
            self._text(self._bullet(element.getparent()))
            self.inside(element)
            self._new_line()
        elif tag in BLOCKS:
            self._new_line()
            self.inside(element)
            self._new_line()
        elif tag not in UNSEEN:
            self.inside(element)

    def _text(self, text: str | None) -> None:
        if text and not self._keep_lines:
            # DataShop's indentation parts punctuation from the inline element before it.
            text = re.sub(r"[ \t\r\n]+", " ", re.sub(r"^[ \t\r]*\n\s*(?=[.,)](\s|$))", "", text))
            if not self._pieces or self._pieces[-1][-1] in " \n":
                text = text.lstrip(" ")
        if text:
            self._pieces.append(text)

    def _new_line(self) -> None:
        if self._pieces and not re.fullmatch(r".*\n|(•|\d+\.) ", self._pieces[-1], re.DOTALL):
            self._pieces.append("\n")

    def _add(self, parts: Passage) -> None:
        lines = "\n".join(line.rstrip() for line in "".join(self._pieces).splitlines())
        if text := re.sub(r"\n{3,}", "\n\n", lines).strip():
            self._parts.append(Part("text", text))
        self._pieces.clear()
        self._parts += parts

    def _bullet(self, parent: Element) -> str:
        self._listed[parent] += 1
        return f"{self._listed[parent]}. " if tag_of(parent) == "ol" else "• "

    def _alone(self, element: Element) -> Passage:
        return passage(element, self._find_media, stand_ins=self._stand_ins)

    def _script(self, tag: str, content: Passage) -> None:
        if not (text := words(content)):
            return
        if self._pieces and (last := self._pieces.pop().rstrip(" ")):
            self._pieces.append(last)
        if re.fullmatch(r"[0-9+-]+", text):
            self._pieces.append(text.translate(_SMALL_DIGITS[tag]))
        else:
            self._pieces.append(("_" if tag == "sub" else "^") + (text if text.isalnum() else f"({text})"))

    def _image(self, element: Element) -> None:
        link, alt = element.get("src", ""), " ".join((element.get("alt") or element.get("title", "")).split())
        if latex := formula_in_link(link):
            self._text(delimited(latex))
        elif link or alt:
            self._add(self._find_media("image", link, alt))
        self.inside(element)

    def _player(self, element: Element) -> None:
        tag = tag_of(element)
        links = [
            link
            for node in element.iter()
            for link in (node.get("data"), node.get("src"), node.get("href"), node.get("value"), node.text)
            if tag_of(node) and link
        ]
        # A Flash object with a sound file is only its player. `flashvars` lists files as name=value&...
        named = [piece.strip() for link in links for piece in re.split(r"(?:^|&)\w+=", link)]
        sounds = [link for link in named if AUDIO_FILE.search(link)]
        if tag in ("audio", "pronunciation") and not sounds:
            sounds = [node.get("src") for node in element.iter() if node.get("src")]
        if sounds:
            self._add(self._find_media("audio", sounds[0], ""))
        elif tag in ("object", "embed", "flash") and links:
            self._add(self._find_media("image", element.get("data") or links[0], element.get("title", "")))
        else:
            self._text(f"[{element.get('title') or ('embedded page' if tag == 'iframe' else 'video')}]")
        if tag == "pronunciation":
            self.inside(element)

    def _code(self, element: Element) -> None:
        writer = _Writer(self._find_media, self._stand_ins, keep_lines=True)
        writer.inside(element)
        code = textwrap.dedent("".join(writer._pieces)).strip("\n").rstrip()
        self._add((*writer._parts, *([Part("text", code, layout="code")] if code else [])))

    def _table(self, table: Element) -> None:
        rows: list[list[Passage]] = []
        for child in table:
            if tag_of(child) in ("tr", "thead", "tbody", "tfoot"):
                rows += [self._cells(row) for row in ([child] if tag_of(child) == "tr" else child)]
            else:
                self._element(child)
        rows = [row for row in rows if any(row)]
        parts = [part for row in rows for cell in row for part in cell]
        if all(part.kind == "text" and part.layout == "prose" for part in parts):
            cells = [[" ".join(words(cell).split()).replace("|", r"\|") for cell in row] for row in rows]
            self._add((Part("text", "\n".join(map(" | ".join, cells)), layout="table"),) if rows else ())
        else:  # it only arranges pictures, code or other tables
            self._add(tuple(parts))

    def _cells(self, row: Element) -> list[Passage]:
        cells: list[Passage] = []
        for cell in row:
            if tag_of(cell):
                span = cell.get("colspan", "")
                cells += [
                    self._alone(cell),
                    *[()] * (int(span) - 1 if re.fullmatch("[0-9]{1,2}", span) else 0),
                ]
        return cells


def read_cell(text: str, find_media: FindMedia) -> Passage:
    """A cell may be HTML, or plain text with `<` and `>` in it, or both."""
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
