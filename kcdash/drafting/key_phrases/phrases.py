"""The phrases of a sentence that could name a KC.

English and Chinese have a part-of-speech tagger. In other languages a phrase is a run of words that are not
among the commonest.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kcdash import language
from kcdash.drafting.key_phrases import english

LONGEST = 3  # words, without a linking word
# Each word's part in a phrase, as one letter, so that a phrase is a regular expression.
NOUN, PLURAL, MODIFIER, LINK, PRESENT_VERB, NUMBER, OTHER = "NPMLV0."
_PHRASE = re.compile(r"[NM]*[NP](?:L[NM]*[NP])?")
_NO_ENGLISH = re.compile(rf"^[b-df-hj-np-tv-xz]+$|[{language.UNSPACED}]")  # no vowel, or another script
# What marks a run of characters as code: first_name, total=3, count(x), Staff.id or isOpen.
_CODE_MARK = re.compile(r"[A-Za-z](?:_[^\W_]|[=(]|\.[A-Za-z]{2})|_\(|[a-z]{2}[A-Z]")
_LABEL = re.compile(r"""(?<!\w)["“'‘]([^"“”'‘’]{1,30})["”'’](?!\w)""")


class Phrase(NamedTuple):
    text: str
    key: tuple[str, ...]  # equal for spellings that differ only by case or number
    whole: bool  # not part of a longer run of nouns and their modifiers
    lead_in: tuple[str, ...] = ()  # the two tokens before it, with a blank for a name, number or sign
    acts: bool = False  # a verb in the present tense follows
    counted: bool = False  # a number comes before its run of nouns


def find_phrases(sentence: str, spoken: str) -> list[Phrase]:
    """Every noun phrase outside code, and every part of one that is a noun phrase itself, in order."""
    words, parts = _tagged(sentence, spoken)
    found = []
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST + 1, len(words)) + 1):
            span, before, after = parts[start:end], parts[start - 1 : start], parts[end : end + 1]
            if not _PHRASE.fullmatch(span) or len(span.replace(LINK, "")) > LONGEST:
                continue
            if LINK in span and re.fullmatch(
                r"\d+|[b-z]", "".join(words[end : end + 1])
            ):  # "a sample of size 30"
                continue
            text = ("" if spoken == language.CHINESE else " ").join(words[start:end])
            whole = before not in (NOUN, MODIFIER) and (span[-1] == PLURAL or after not in (NOUN, PLURAL))
            lead_in = tuple(word if word.islower() else "" for word in words[max(start - 2, 0) : start])
            key, counted = tuple(map(_stem, words[start:end])), parts[:start].rstrip("NM").endswith(NUMBER)
            found.append(Phrase(text, key, whole, lead_in, after == PRESENT_VERB, counted))
    return found


def label_words(text: str) -> set[str]:
    """Keys of the words that stand in code or in quotes, as "staff" does in Staff.id and in table “Staff”."""
    labels = [*filter(_CODE_MARK.search, text.split()), *_LABEL.findall(text)]
    return set(map(_stem, re.findall(r"[A-Z]?[a-z]{3,}", " ".join(labels))))


@lru_cache(maxsize=1 << 12)
def _tagged(sentence: str, spoken: str) -> tuple[list[str], str]:
    """The sentence's tokens, and the part of each."""
    if spoken == language.CHINESE:
        import rjieba

        tagged = rjieba.tag(sentence)
        return [word for word, _ in tagged], "".join(_chinese_part(*pair) for pair in tagged)
    prose = " ".join("=" if _CODE_MARK.search(run) else run for run in sentence.split())
    words = language.tokens(prose if spoken == language.ENGLISH else sentence, spoken)
    if spoken != language.ENGLISH or not words:
        return words, "".join(_part_by_frequency(word, spoken) for word in words)
    from textblob.en import lexicon

    if words[0][1:].islower() and words[0].lower() in lexicon:  # a capital only for coming first
        words[0] = words[0].lower()
    parts = list(map(_english_part, words, english.tags_of(words)))
    if english.command(prose):
        parts[0] = OTHER
    for place, (before, word) in enumerate(pairwise(words), 1):
        if parts[place - 1] == NOUN and not before.istitle() and word.istitle():  # "the table Staff"
            parts[place] = OTHER
    return words, "".join(parts)


def _english_part(word: str, tag: str) -> str:
    """From a Penn Treebank tag."""
    if word == "of":
        return LINK
    if tag in ("VBZ", "VBP"):
        return PRESENT_VERB
    if tag == "CD" and not word.isupper():
        return NUMBER
    if not language.is_word(word) or _NO_ENGLISH.search(word) or english.is_abbreviation(word):
        return OTHER
    if word.endswith(("'s", "’s")):
        return MODIFIER if word[0].isupper() else OTHER  # Ohm's law
    if tag.startswith("NN") or word.isupper():
        return PLURAL if tag == "NNS" and re.search("(?<!ic)s$", word) else NOUN
    return MODIFIER if tag in ("JJ", "JJS", "VBN") and _is_rare(word, language.ENGLISH) else OTHER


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
    """Without the ending of a possessive, or of an English or Romance plural. It is never shown."""
    word = re.sub("['’]s$", "", word)
    return re.sub(r"(?:(?<=\w{3})(?:ices?|[ei]x(?:es)?)|ies|ys?|es|e|s)$", "", word.casefold())
