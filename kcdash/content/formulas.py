"""Formulas, which are kept as LaTeX: finding them in text, in picture links and in MathML."""

import re
from collections.abc import Iterator
from itertools import accumulate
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
