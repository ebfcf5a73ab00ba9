"""Formulas, kept as LaTeX: finding them in text, links and MathML, and writing them as plain text."""

import logging
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any
from urllib.parse import unquote, unquote_plus

from kcdash.content.xml import Element, tag_of

_DELIMITED = re.compile(
    r"""\$\$((?:\\.|[^$\\]){1,2000}+)\$\$
      | \\\(((?:\\[^()]|[^\\]){1,2000}+)\\\)
      | \\\[((?:\\[^][]|[^\\]){1,2000}+)\\\]
      | (?<![\w$\\])\$(?!\s)((?:\\.|[^$\\\n]){1,2000}+)(?<!\s)\$(?![\w$])  # not $5 and $6, nor $5-$6
    """,
    re.VERBOSE | re.DOTALL,
)
_MATHS = re.compile(r"[\\^_=+<>{}()/*-]")
_RUNNING_WORDS = re.compile(r"[^\W\d]{2}[ ,;]")
_IN_QUERY = re.compile(r"(?:\.latex|\.image|tex\.cgi|/latex)\?(.+)", re.DOTALL)
_IN_PARAMETER = re.compile(r"[?&](?:latex|math|tex|formula|(?<=cht=tx&)chl)=([^&]+)")
_IN_PATH = re.compile(r"/equation_images/([^?]+)")
_LOOKS = re.compile(
    r"\\(?:(?:large|Large|LARGE|huge|Huge|small|tiny|inline|bf)\b|(?:dpi|color|bg)\s*\{\w*\}|(?:bg|fn)_\w+)"
)

_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{0}_{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}

_SUPERSCRIPTS = str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SCRIPT = re.compile(r"([_^])\s*(?:\{([^{}]*)\}|([^\W_]))")
_ONE_TERM = re.compile(r"-?[\w.]*|\([^()]*\)")
_COMMAND = re.compile(r"\\([a-zA-Z]{2,})")


def split_formulas(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is a formula. Formulas lose their delimiters."""
    start = 0
    for found in _DELIMITED.finditer(text):
        latex = found[found.lastindex or 0]
        if _MATHS.search(latex) or (latex.strip() and not _RUNNING_WORDS.search(latex.strip())):
            yield text[start : found.start()], False
            yield " ".join(latex.split()), True
            start = found.end()
    yield text[start:], False


def delimited(latex: str) -> str:
    return f"$${' '.join(latex.split())}$$" if latex.strip() else ""


def formula_in_link(link: str) -> str:
    """The LaTeX that a formula service would have drawn, without its size and colour; else empty."""
    if found := _IN_QUERY.search(link):
        latex = unquote(found[1]).replace("&space;", " ").replace("&plus;", "+")
    elif found := _IN_PARAMETER.search(link):
        latex = unquote_plus(found[1]) if "%" in found[1] else found[1]
    elif found := _IN_PATH.search(link):
        latex = unquote(unquote(found[1]))
    else:
        return ""
    return _ungrouped(_LOOKS.sub("", latex).strip())


def _ungrouped(latex: str) -> str:
    """Without the braces that held a colour's scope, inside which a long formula could not wrap."""
    depths = accumulate((sign == "{") - (sign == "}") for sign in latex[:-1])
    return latex[1:-1].strip() if len(latex) > 1 and latex[-1] == "}" and all(depths) else latex


def mathml_to_latex(element: Element) -> str:
    tag, words = tag_of(element), " ".join((element.text or "").split())
    if tag == "semantics":
        given = [child.text for child in element if "tex" in child.get("encoding", "").lower() and child.text]
        if given:
            return given[0].strip()
    if tag in ("annotation", "annotation-xml", "mphantom", ""):
        return ""
    if tag == "mtext":
        return rf"\text{{{_escaped(words)}}}\," if words else r"\,"
    if tag == "mi" and len(words) > 1:
        return rf"\operatorname{{{_escaped(words)}}}"
    children = [mathml_to_latex(child) for child in element if tag_of(child)]
    if tag in _TEMPLATES:
        base, *rest = [*children, "", "", ""]
        grouped = f"{{{base}}}" if len(base) > 1 and _TEMPLATES[tag].startswith("{0}") else base
        return _TEMPLATES[tag].format(grouped, *rest)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(children)}}}"
    if tag == "mfenced":
        inside = element.get("separators", ",")[:1].join(children)
        return _escaped(element.get("open", "(")) + inside + _escaped(element.get("close", ")"))
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(children) + r"\end{matrix}"
    return _escaped(words) + (" & " if tag == "mtr" else "").join(children)


def _escaped(words: str) -> str:
    visible = re.sub("[\u2061-\u2064]", "", words)  # MathML's invisible operators
    return re.sub(r"[{}$%&#_]", r"\\\g<0>", visible.replace("\\", "∖")).replace("^", "∧")


def plain_formulas(text: str) -> str:
    r"""The text with each formula in ordinary characters: `$$\frac{x^2}{a+1}$$` becomes `x²/(a+1)`."""
    return "".join(
        _plain(piece) if is_formula else _loose_commands(piece) for piece, is_formula in split_formulas(text)
    )


def _loose_commands(prose: str) -> str:
    """Authors leave out delimiters, or close them wrongly. A path with backslashes is no formula."""

    def convert(word: re.Match[str]) -> str:
        commands = _COMMAND.findall(word[0])
        known = commands and all(_converter().latex_context.get_macro_spec(name) for name in commands)
        return _plain(word[0]) if known else word[0]

    prose = prose.replace("$$", "")
    return re.sub(r"\S+", convert, prose) if _COMMAND.search(prose) else prose


@lru_cache(maxsize=1 << 16)
def _plain(latex: str) -> str:
    latex = re.sub(r"\\[dt]frac", r"\\frac", latex)
    latex = re.sub(r"(?<=\d)\s*(?=\\frac)", " ", latex)  # 1\frac{1}{2} is not 11/2
    latex = _SCRIPT.sub(_script, latex)
    if re.search(r"[\\{}]", latex):
        try:
            latex = _converter().latex_to_text(re.sub(r"(?<!\\)%", r"\\%", latex))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):  # malformed LaTeX
            latex = re.sub(r"[\\{}]", " ", latex)
    return " ".join(latex.split())


def _script(found: re.Match[str]) -> str:
    sign, body = found[1], found[3] if found[2] is None else found[2]
    small = _SUPERSCRIPTS if sign == "^" else _SUBSCRIPTS
    if all(ord(character) in small for character in body):
        return body.translate(small)
    return sign + _in_brackets(body)


def _in_brackets(text: str) -> str:
    return text.strip() if _ONE_TERM.fullmatch(text.strip()) else f"({text.strip()})"


@cache
def _converter() -> Any:
    """pylatexenc, with the brackets that a fraction or a root needs on one line."""
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    def arguments(node: Any, converter: Any) -> list[str]:
        return [converter.nodelist_to_text([one]) if one else "" for one in node.nodeargd.argnlist]

    def fraction(node: Any, l2tobj: Any) -> str:
        return "/".join(map(_in_brackets, arguments(node, l2tobj)))

    def root(node: Any, l2tobj: Any) -> str:
        degree, body = arguments(node, l2tobj)
        return f"{degree.strip('[]').translate(_SUPERSCRIPTS)}√{_in_brackets(body)}"

    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    rules = {"frac": fraction, "sqrt": root, "dfrac": "", "tfrac": "", "left": "", "right": ""}
    context = get_default_latex_context_db()
    context.add_context_category("one line", [MacroTextSpec(*rule) for rule in rules.items()], prepend=True)
    spaces = {"between-macro-and-chars": False, "between-latex-constructs": True}  # both keep the spaces
    return LatexNodes2Text(context, strict_latex_spaces=spaces)
