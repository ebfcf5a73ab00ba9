"""How the signs of a formula are read aloud, for naming questions that have hardly any words.

This says what is written, such as a root or a fraction. It never infers a topic or a method.
"""

import re

_VARIABLE = r"(?<![^\W\d²³⁰-⁹])[a-z]{1,2}(?![a-z])"
_STATEMENTS = {  # the first that is found says what the formula is
    "inequalities": r"[<>≤≥]",
    "equations": rf"{_VARIABLE}[^=]*= ?[^\s?_]|= ?\S*{_VARIABLE}",
    "expressions": rf"\d{_VARIABLE}[-+²³⁰-⁹)]|[-+(√]\d*{_VARIABLE}|{_VARIABLE}[²³⁰-⁹+^]",
}
_SIGNS = {
    "mixed numbers": r"(?<![\d./])\d+ \d+/\d",
    "fractions": r"(?:(?<!\d )(?<!\d)\d+|[)²³⁰-⁹])/[-\d(a-z]|(?<![a-z])[a-z]/[\d(]",
    "decimals": r"\d\.\d",
    "percentages": r"\d ?%",
    "negative numbers": r"(?:^|[(=×÷·:] ?)[-−]\d+(?![\da-z])",
    "square roots": r"(?<![³⁰-⁹])√",
    "higher roots": r"[³⁰-⁹]√",
    "exponents": r"[\w)][²³¹⁰-⁹](?!√)|\^",
    "negative exponents": r"⁻",
    "absolute values": r"\|\S[^|]*\|",
    "integrals": r"[∫∬∮]",
    "sums": r"∑",
}
_SET_SIGNS = {"set unions": "∪", "set intersections": "∩", "subsets": "[⊂⊆⊃⊇]"}
_GIVEN_VALUE = re.compile(r"(?<!\S)[a-z] ?= ?-?[\d./]+(?![^\s,])")  # as in "when x = 4"
_OPERATORS = {"+": "Add", "-": "Subtract", "−": "Subtract", "×": "Multiply", "·": "Multiply", "÷": "Divide"}
_BETWEEN_NUMBERS = re.compile(rf"(?<=[\d)]) ?([{re.escape(''.join(_OPERATORS))}]) ?(?=[\d(])")


def read_aloud(text: str) -> list[str]:
    """What a plain text's formulas are, such as "square roots", or "equations with fractions"."""
    if of_sets := [name for name, sign in _SET_SIGNS.items() if re.search(sign, text)]:
        return of_sets
    if re.search(r"[-+√/²³^]", rest := _GIVEN_VALUE.sub("", text)):
        text = rest
    signs = [name for name, sign in _SIGNS.items() if re.search(sign, text)]
    for statement, sign in _STATEMENTS.items():
        if re.search(sign, text):
            return [f"{statement} with {name}" for name in signs] or [statement]
    return signs


def has_variables(text: str) -> bool:
    return any(re.search(sign, text) for sign in _STATEMENTS.values())


def operation(text: str) -> str:
    """The verb for a calculation with numbers and one kind of operator, such as "Divide"; else empty."""
    verbs = {_OPERATORS[sign] for sign in _BETWEEN_NUMBERS.findall(text)}
    return verbs.pop() if len(verbs) == 1 and not re.search(rf"\d{_VARIABLE}|[a-z]\W?[-+=]", text) else ""
