"""Names for what a question of few words has students do with its formulas, as in "Factor trinomials"."""

from kcdash import language
from kcdash.content.sentences import Wording
from kcdash.drafting.key_phrases import english, notation
from kcdash.drafting.key_phrases.phrases import find_phrases

FEW_WORDS = 9  # a question with no more is named by its notation too
OWN_WORDS = 1  # and so is one with no more outside the sentences that it shares


def find_tasks(wording: Wording, spoken: str) -> list[str]:
    """From the order that is given and the signs that follow it."""
    sentences = list(wording.sharers)
    if _count_words(" ".join(sentences), spoken) > (FEW_WORDS if spoken == language.ENGLISH else 0):
        # However long the instructions that it shares, a question may have only a formula of its own.
        own = [sentence for sentence in sentences if wording.sharers[sentence] == 1]
        if spoken != language.ENGLISH or not own or _count_words(" ".join(own), spoken) > OWN_WORDS:
            return []
        text = " ".join(own)
    else:
        text = " ".join(sentences)
    # Among many loose lines, as read from a picture, 3-4 is as likely a fraction or a label as a subtraction.
    operation = notation.operation(
        text if len(sentences) <= 2 else " ".join(s for s in sentences if "=" in s)
    )
    written = notation.read_aloud(text) or (["whole numbers"] if operation else [])
    if not written:
        return []
    verb, target = _order(sentences)
    tasks = []
    for signs in written:
        # In "Determine the degree of x²+1" it is not the expression that is determined.
        action = operation or (verb if target in signs else "")
        tasks.append(f"{action} {signs}" if action else signs)
    if target and _is_technical(target) and notation.has_variables(text) and target not in " ".join(written):
        tasks.insert(0, f"{verb} {target}")
    return tasks


def _order(sentences: list[str]) -> tuple[str, str]:
    """The first order's verb, and its object. The object is empty if it is just the formula."""
    for sentence in sentences:
        verb = english.command(sentence)
        # "Find" or "use" says no more than that there is a question.
        if not verb or language.frequency(verb, language.ENGLISH) >= language.FUNCTION_WORD:
            continue
        target = next((one for one in find_phrases(sentence, language.ENGLISH) if one.whole), None)
        if target is None or ("following" in target.lead_in and not _is_technical(target.text)):
            return verb, ""
        if target.lead_in in ((verb.lower(), "the"), (verb.lower(), "each"), ("the", "following")):
            return verb, target.text.lower()
    return "", ""


def _is_technical(phrase: str) -> bool:
    return not language.is_everyday(phrase.split()[-1], language.ENGLISH)


def _count_words(text: str, spoken: str) -> int:
    return sum(map(language.is_word, language.tokens(text, spoken)))
