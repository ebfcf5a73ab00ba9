"""LaTeX as plain text, for places that cannot draw a formula."""

import logging
import re
from functools import cache, lru_cache
from typing import Any

from kcdash.content.formulas import split_formulas

_SUPERSCRIPTS = str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SCRIPT = re.compile(r"([_^])\s*(?:\{([^{}]*)\}|([^\W_]))")
_ONE_TERM = re.compile(r"-?[\w.]*|\([^()]*\)")
_COMMAND = re.compile(r"\\([a-zA-Z]{2,})")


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
    return sign + _bracketed(body)


def _bracketed(text: str) -> str:
    return text.strip() if _ONE_TERM.fullmatch(text.strip()) else f"({text.strip()})"


@cache
def _converter() -> Any:
    """pylatexenc, with the brackets that a fraction or a root needs on one line."""
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    def arguments(node: Any, converter: Any) -> list[str]:
        return [converter.nodelist_to_text([one]) if one else "" for one in node.nodeargd.argnlist]

    def fraction(node: Any, l2tobj: Any) -> str:
        return "/".join(map(_bracketed, arguments(node, l2tobj)))

    def root(node: Any, l2tobj: Any) -> str:
        degree, body = arguments(node, l2tobj)
        return f"{degree.strip('[]').translate(_SUPERSCRIPTS)}√{_bracketed(body)}"

    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    rules = {"frac": fraction, "sqrt": root, "dfrac": "", "tfrac": "", "left": "", "right": ""}
    context = get_default_latex_context_db()
    context.add_context_category("one line", [MacroTextSpec(*rule) for rule in rules.items()], prepend=True)
    spaces = {"between-macro-and-chars": False, "between-latex-constructs": True}  # both keep the spaces
    return LatexNodes2Text(context, strict_latex_spaces=spaces)
