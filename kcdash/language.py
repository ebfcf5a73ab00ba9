"""The language of a course, its words, and how common they are in that language at large."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

ENGLISH, CHINESE = "en", "zh"
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese put no spaces between words
LETTER = rf"[^\W\d_{UNSPACED}²³¹¼-¾⁰-₟]"
SAMPLED_TEXTS, CHARACTERS_A_SAMPLE = 400, 300
FEWEST_CHARACTERS = 40  # any less prose is taken for English
FUNCTION_WORD = 2.5e-4  # a word this frequent is among the 400 or so commonest of its language
EVERYDAY_WORD = 2.5e-5  # and one this frequent among the 3,500 or so commonest
RAREST = 3e-7  # the frequency assumed for a word that is rarer still, or unknown
_PROSE = re.compile(rf"{LETTER}{{3,}}|[{UNSPACED}]+|\b{LETTER}{{2}}\b(?= {LETTER}{{3}})")
_WORD = re.compile(rf"(?![A-H]+$)(?:{LETTER}{{3}}|\d[A-Z]{{2}}|[{UNSPACED}])")
_TOKEN = re.compile(
    rf"\d?[A-Z]{{2,}}s?\b|{LETTER}+(?:-{LETTER}+|['’]s\b)*|[\u30a0-\u30ff]+|[\u3400-\u9fff]+|[{UNSPACED}]+|\d+|\S"
)


def language_shares(texts: Sequence[str]) -> dict[str, float]:
    """The share of the prose in each language, by ISO 639-1 code, the largest first."""
    import py3langid

    sample = texts[:: len(texts) // SAMPLED_TEXTS + 1]
    prose = " ".join(word for text in sample for word in _PROSE.findall(text[:CHARACTERS_A_SAMPLE]))
    if len(prose) < FEWEST_CHARACTERS and prose.isascii():
        return {ENGLISH: 1.0}
    # One question is often too short to tell its language by, so they are read in stretches.
    stretches = max(len(prose) // CHARACTERS_A_SAMPLE, 1)
    size = len(prose) // stretches
    found = Counter(py3langid.classify(prose[at * size : (at + 1) * size])[0] for at in range(stretches))
    return {language: number / stretches for language, number in found.most_common()}


def main_language(texts: Sequence[str]) -> str:
    return next(iter(language_shares(texts)))


def tokens(text: str, language: str) -> list[str]:
    """The text's words, numbers and signs."""
    if language == CHINESE:
        import rjieba

        return [token for token in rjieba.cut(text) if token.strip()]
    return _TOKEN.findall(text)


def is_word(token: str) -> bool:
    """Whether it can mean something alone, unlike a number, a sign or a variable such as x, ab or ABC."""
    return bool(_WORD.match(token))


def frequency(word: str, language: str) -> float:
    """The word's share of all words in ordinary use of the language, from wordfreq."""
    return max(_frequencies(language).get(word.casefold(), 0), RAREST)


def is_everyday(word: str, language: str) -> bool:
    """Whether the word or its singular is as common as "value" or "mile", and so hardly a technical term."""
    return max(frequency(form, language) for form in (word, word.removesuffix("s"))) >= EVERYDAY_WORD


@cache
def _frequencies(language: str) -> Mapping[str, float]:
    import wordfreq

    known = wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(language, "small") if language in known else {}
