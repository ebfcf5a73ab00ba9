"""Raw KCs that are about the form of a question, or about taking tests, and not about the subject."""

import re

# Only phrases that are a skill in no subject. Reading comprehension or following directions can be one.
_FORMAT = re.compile(
    r"""\b(
      multiple\ choice | mcqs?
    | ^true\ (or\ )?false(?=$|\ (question|format|statement))
    | fill(ing)?\ in\ (the\ )?blanks? | select\ all\ that\ apply
    | (drag\ and\ drop | drop\ ?down | short\ answer | multiple\ (select(ion)?|response))
      (?=\ (question|format))
    | (question|answer)\ (format(ting|s)?|selection|options?|choices?)
    | test\ taking | exam\ (strateg(y|ies)|techniques?)
    | (eliminating|evaluating|comparing)\ (\w+\ )?(answer\ options|distractors) | eliminating\ (\w+\ )?answers
    | (selecting|choosing|identifying)\ (the\ )?(correct|best|right)\ (answers?|options?|statements?)
    | (reading|understanding|interpreting)\ the\ question$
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
