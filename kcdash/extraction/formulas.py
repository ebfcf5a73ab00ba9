"""Naming the kind of mathematics in a LaTeX formula, for questions that have hardly any words."""

import re

from kcdash.content.formulas import split_formulas

GAP = "…"
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle|[,;! ()\[\]])(?![a-z]{2})|\\text\{[^{}]*\}|[$\s]")
_WORDS = re.compile(r"[^\W\d_]{2,}|[.?]\s")
_GIVEN_VALUE = re.compile(r"[a-z]=(?:[-\d.{}/]|\\frac)*[,.]?")
_LETTER = r"(?<![A-Za-z\\])[a-z]{1,3}(?![A-Za-z_])"
_OVER_A_LETTER = rf"\\d?frac\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}\{{[^{{}}]*{_LETTER}"
# The first kind whose signs are all present names the formula.
_KINDS = [
    (name, [re.compile(sign) for sign in signs])
    for name, *signs in [
        ("integrals", r"\\i+nt(?![a-z])"),
        ("limits", r"\\lim"),
        ("derivatives", r"\\partial|\\frac\{d\w?\}\{d\w\}"),
        ("matrices", r"\\begin\{[pbv]?matrix"),
        ("trigonometric functions", r"\\(?:sin|cos|tan)"),
        ("logarithms", r"\\(?:log|ln)"),
        ("summations", r"\\sum"),
        ("vectors", r"\\vec"),
        ("subsets", r"[⊂⊆⊃⊇]|\\su[bp]set"),
        ("set operations", r"[∪∩]|\\(?:cup|cap|setminus)"),
        ("probabilities", r"\bPr?\([A-Z]"),
        ("", r"[a-zA-Z]_|[→∈]|\\(?:rightarrow|to|in|\{)(?![a-z])|(?<![\\a-z])[A-Za-z]{5}"),  # not arithmetic
        ("radical equations", rf"\\sqrt\{{[^{{}}]*{_LETTER}", "="),
        ("higher roots", r"\\sqrt\["),
        ("square roots", r"\\sqrt"),
        ("inequalities", r"[<>≤≥]|\\[lg](?:eq?|t)"),
        ("rational equations", _OVER_A_LETTER, "="),
        ("quadratic equations", r"[a-z)}]\^\{?2(?!\d)", "="),
        ("equations", _LETTER, "=", r"\^"),
        ("linear equations", _LETTER, "=", r"^[^A-Z]*\d[^A-Z]*$"),
        ("scientific notation", r"\\(?:times|cdot)\{?10\}?\^"),
        ("fractional exponents", r"\^\{\\d?frac"),
        ("negative exponents", r"\^\{\(?-"),
        ("rational expressions", _OVER_A_LETTER, r"\w[-+]"),
        ("polynomials", _LETTER, r"[\w}][-+]", r"\^|\)\(|[a-z]\("),
        ("powers", r"\^"),
        ("algebraic expressions", _LETTER, r"[\w})][-+]"),
        ("absolute values", r"\|"),
        ("fractions", r"\\d?frac"),
        ("percentages", r"%"),
        ("decimals", r"\d\.\d"),
        ("signed numbers", r"(?<![\d)])-\(?\d", r"^[^,]*$"),
    ]
]


def kind_of(text: str) -> str:
    """A plural such as "square roots", or an empty string."""
    formulas = [piece for piece, is_formula in split_formulas(text) if is_formula] or _WORDS.split(text)
    bare = [
        _LAYOUT.sub("", re.sub(r"(\\[a-zA-Z]+)\s+(?=[a-zA-Z])", r"\1{}", formula)) for formula in formulas
    ]
    bare = [formula for formula in bare if not _GIVEN_VALUE.fullmatch(formula)]
    for name, signs in _KINDS:
        if any(all(sign.search(formula) for sign in signs) for formula in bare):
            return name
    return ""


def without_formulas(text: str) -> str:
    """The prose, with a gap for each formula, stray LaTeX command or web address."""
    prose = "".join(GAP if is_formula else piece for piece, is_formula in split_formulas(text))
    return re.sub(r"https?://\S+|\\[a-zA-Z]+(?:\{[^{}]*\})*", GAP, prose)
