"""Raw KCs that are about the form of a question, or about taking tests, and not about the subject."""

import re

_FORMAT = re.compile(
    r"""\b(
      multiple\ (choice|select(ion)?|response) | mcqs?
    | ^true\ (or\ )?false(?=$|\ (question|format|statement))
    | fill(ing)?\ in\ (the\ )?blanks?
    | (drag\ and\ drop | drop\ ?down)(?=\ (question|format)) | select\ all\ that\ apply | short\ answer
    | (question|answer|response)\ (format(ting|s)?|selection|options?|choices?)
    | test\ taking | exam\ (strateg(y|ies)|techniques?) | process\ of\ elimination | distractors?
    | (eliminating|evaluating|comparing)\ (\w+\ )?(answers|answer\ options|distractors)
    | (selecting|choosing|identifying)\ (the\ )?(correct|best|right)\ (answers?|options?|statements?)
    | (reading|question)\ comprehension | (reading|understanding|interpreting)\ (the\ )?questions?
    | following\ (instructions|directions) | attention\ to\ detail
    )\b""",
    re.VERBOSE,
)


def is_about_format(name: str, question: str = "") -> bool:
    """A question that itself speaks of the format, as in a course on assessment, has it as its subject."""
    found = _FORMAT.search(_words(name))
    if found is None:
        return False
    # Questions say these as instructions, so their doing so shows nothing.
    instruction = found[1].startswith(("true", "fill", "drag", "drop", "select"))
    return instruction or found[1].removesuffix("s") not in _words(question)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
