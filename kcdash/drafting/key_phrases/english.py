"""The little English grammar that key phrases need, on top of TextBlob's tagger and its dictionary."""

import re
from collections.abc import Sequence

ARTICLE = "ART"  # a tag of our own, since Penn Treebank's DT also covers "that" and "all"
LONGEST_ABBREVIATION = 4  # letters


def tags_of(words: Sequence[str]) -> list[str]:
    """Penn Treebank tags. The tagger gives a word its commonest one, which its neighbours may rule out."""
    from textblob.en import lexicon, parser

    tags = [
        ".",
        *(ARTICLE if word in ("a", "an", "the") else tag for word, tag in parser.find_tags(words)),
        ".",
    ]
    for at, word in enumerate(words, 1):
        before, tag, after = tags[at - 1 : at + 2]
        if word.istitle() and lexicon.get(word.lower()) == "VB" and not "".join(words[at : at + 1]).isalpha():
            tags[at] = "VB"  # an order in mid-line, which was taken for a name
        elif before.startswith("NN") and tag.startswith("NN") and after in (ARTICLE, "PRP", "PRP$"):
            tags[at] = "VB"  # "a player rolls the dice"
        elif tag in ("JJ", "VB", "VBP") and after in ("IN", ".", ":", "VBZ"):
            opening = next(one for one in reversed(tags[:at]) if not one.startswith("JJ"))
            tags[at] = "NN" if opening == ARTICLE else tag  # "the first derivative of"
    return tags[1:-1]


def is_abbreviation(word: str) -> bool:
    """Whether it is short and unknown to the dictionary, such as int or nums, and no acronym such as SQL."""
    from textblob.en import lexicon

    if len(word) > LONGEST_ABBREVIATION or word[:2].isupper():
        return False
    return not any(form in lexicon for form in (word, word.lower(), word.removesuffix("s")))


def command(sentence: str) -> str:
    """The verb of a sentence that gives an order, such as "Factor" or "Translate"; else empty."""
    if not (opening := re.match(r"([A-Za-z]{3,})\b:?\s*(\S*)", sentence)):
        return ""
    from textblob.en import tag

    (_, first), *rest = tag(f"{opening[1].lower()} {opening[2]}")
    # Many verbs are listed as nouns, but no noun stands right before an article, a formula or "out".
    before_object = not rest or rest[0][1] == "DT" or not re.match(r"(?!out\b)[A-Za-z]{2}", rest[0][0])
    return opening[1].capitalize() if first in ("VB", "VBP") or (first == "NN" and before_object) else ""
