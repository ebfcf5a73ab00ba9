"""The phrases of a sentence that could name a KC.

English and Chinese have a part-of-speech tagger. In other languages a phrase is a run of words that are not
among the commonest.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kcdash import language

LONGEST = 3  # words, without a linking word
# Each word's part in a phrase, as one letter, so that a phrase is a regular expression.
NOUN, MODIFIER, LINK, OTHER = "N", "M", "L", "."
_PHRASE = re.compile(r"[NM]*N(?:L[NM]*N)?")
# Identifiers such as isOpen or str, and other scripts.
_NO_ENGLISH = re.compile(rf"[a-z]{{2}}[A-Z]|^[b-df-hj-np-tv-xz]+$|[{language.UNSPACED}]")


class Phrase(NamedTuple):
    text: str
    key: tuple[str, ...]  # equal for spellings that differ only by case or number
    whole: bool  # not part of a longer run of nouns and their modifiers


def find_phrases(sentence: str, spoken: str) -> list[Phrase]:
    """Every noun phrase, and every part of one that is a noun phrase itself."""
    words, parts = _tagged(sentence, spoken)
    if command(sentence, spoken):
        parts = OTHER + parts[1:]
    found = []
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST + 1, len(words)) + 1):
            span = parts[start:end]
            if _PHRASE.fullmatch(span) and len(span.replace(LINK, "")) <= LONGEST:
                text = ("" if spoken == language.CHINESE else " ").join(words[start:end])
                whole = parts[start - 1 : start] not in (NOUN, MODIFIER) and parts[end : end + 1] != NOUN
                found.append(Phrase(text, tuple(map(_stem, words[start:end])), whole))
    return found


def command(sentence: str, spoken: str) -> str:
    """The verb of an English sentence that gives an order, such as "Factor" or "Translate"; else empty."""
    if spoken != language.ENGLISH or not (opening := re.match(r"([A-Za-z]{3,})\b:?\s*(\S*)", sentence)):
        return ""
    from textblob.en import tag

    (_, first), *rest = tag(f"{opening[1].lower()} {opening[2]}")
    # Many verbs are listed as nouns, but no noun stands right before an article or a formula.
    before_object = not rest or rest[0][1] == "DT" or not re.match(r"[A-Za-z]{2}", rest[0][0])
    return opening[1].capitalize() if first in ("VB", "VBP") or (first == "NN" and before_object) else ""


@lru_cache(maxsize=1 << 12)
def _tagged(sentence: str, spoken: str) -> tuple[list[str], str]:
    """The sentence's tokens, and the part of each."""
    if spoken == language.CHINESE:
        import rjieba

        tagged = rjieba.tag(sentence)
        return [word for word, _ in tagged], "".join(_chinese_part(*pair) for pair in tagged)
    words = language.tokens(sentence, spoken)
    if spoken != language.ENGLISH or not words:
        return words, "".join(_part_by_frequency(word, spoken) for word in words)
    from textblob.en import parser

    if words[0][1:].islower() and words[0].lower() in parser.lexicon:  # a capital only for coming first
        words[0] = words[0].lower()
    parts = [_english_part(*pair) for pair in parser.find_tags(words)]
    for place, (before, word) in enumerate(pairwise(words), 1):
        if parts[place - 1] == NOUN and not before.istitle() and word.istitle():  # "the table Staff"
            parts[place] = OTHER
    return words, "".join(parts)


def _english_part(word: str, tag: str) -> str:
    """From a Penn Treebank tag."""
    if word == "of":
        return LINK
    if not language.is_word(word) or _NO_ENGLISH.search(word):
        return OTHER
    if word.endswith(("'s", "’s")):
        return MODIFIER if word[0].isupper() else OTHER  # Ohm's law
    rare = language.frequency(word, language.ENGLISH) < language.FUNCTION_WORD
    if tag.startswith("NN") or word.isupper():
        return NOUN
    return MODIFIER if rare and tag in ("JJ", "VBN") else OTHER


def _chinese_part(word: str, tag: str) -> str:
    """From an ICTCLAS tag. People's and places' names, nr and ns, name no KC."""
    if tag in ("n", "nz", "vn", "l", "t", "v") and len(word) > 1 and _is_rare(word, language.CHINESE):
        return NOUN
    return MODIFIER if tag in ("a", "b") else OTHER


def _part_by_frequency(word: str, spoken: str) -> str:
    if language.is_word(word) and _is_rare(word, spoken):
        return NOUN
    return LINK if word.isalpha() and len(word) == 2 else OTHER  # such as de, di or of


def _is_rare(word: str, spoken: str) -> bool:
    return language.frequency(word, spoken) < language.FUNCTION_WORD


def _stem(word: str) -> str:
    """Without the ending of an English or Romance plural. It is compared, and never shown."""
    return re.sub(r"(?:ies|y|es|e|s)$", "", word.casefold())
