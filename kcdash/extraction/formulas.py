"""Naming the kind of mathematics in a LaTeX formula, for questions that have hardly any words."""

import re

# A lone dollar sign before a digit or a space is money, so it neither opens nor closes a formula.
FORMULA = re.compile(
    r"\$\$.{1,2000}?\$\$|\$(?!\s)[^$\n]{1,2000}(?<!\s)\$(?!\d)|\\\(.{1,2000}?\\\)|\\\[.{1,2000}?\\\]",
    re.DOTALL,
)
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle|[,;! ()\[\]])(?![a-z]{2})|\\text\{[^{}]*\}|[$\s]")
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
        ("", r"_|\\(?:rightarrow|to|cup|cap|subset|in|\{)|(?<![\\a-z])[A-Za-z]{5}"),  # not arithmetic
        ("radical equations", rf"\\sqrt\{{[^{{}}]*{_LETTER}", "="),
        ("higher roots", r"\\sqrt\["),
        ("square roots", r"\\sqrt"),
        ("inequalities", r"[<>≤≥]|\\[lg](?:eq?|t)"),
        ("rational equations", _OVER_A_LETTER, "="),
        ("quadratic equations", r"[a-z)}]\^\{?2(?!\d)", "="),
        ("equations", _LETTER, "="),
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
        ("integers", r"(?<![\d)])-\(?\d", r"^[^,]*$"),
    ]
]


def kind_of(formulas: list[str]) -> str:
    """A plural such as "square roots", or an empty string."""
    bare = [
        _LAYOUT.sub("", re.sub(r"(\\[a-zA-Z]+)\s+(?=[a-zA-Z])", r"\1{}", formula)) for formula in formulas
    ]
    for name, signs in _KINDS:
        if any(all(sign.search(formula) for sign in signs) for formula in bare):
            return name
    return ""
