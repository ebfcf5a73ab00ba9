"""The terms of a course: runs of words that its questions use as whole noun phrases.

There is no grammar here. How the course itself uses a word shows whether it is a noun or a verb.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from kcdash.extraction import vocabulary as words

LONGEST_TERM = 4
_TOKEN = re.compile(r"\w+(?:[-.]\w+)*(?:\(|n['’]t|['’]s\b)?|\S")
_WORD = re.compile(r"\d?[A-Z]{2,}s?|[^\W\d_][^\W\d_A-Z]*(?:-[^\W\d_]+)+|[^\W\d_][^\W\d_A-Z]{2,}")
# Variables such as ABC, identifiers without a vowel, and adverbs.
_NO_WORD = re.compile(r"[A-G]+|[b-df-hj-np-tv-xz]+|\w+(?:al|ive|ent|ant|ct|ous|ful|te|ed|ri|ar|ck|ing)ly")
_ADJECTIVE = re.compile(r"\w{3,}(?:[^e]ed|ous|ful|less|ible|ical|ional|[gl]est|tative|-\w+th)")
_NOUN_OPENERS = words.ARTICLES | words.PREPOSITIONS

Key = tuple[str, ...]


@dataclass
class Term:
    spellings: Counter[str] = field(default_factory=Counter)
    weights: dict[int, float] = field(default_factory=dict)  # by question: its most telling use there
    whole: int = 0  # uses that are not part of a longer run
    as_noun: int = 0  # whole uses after an article or preposition, or standing alone

    @property
    def uses(self) -> int:
        """In distinct sentences, so that a repeated scenario counts once."""
        return self.spellings.total()

    @property
    def name(self) -> str:
        """The commonest spelling, without the capitals of titles and sentence openings."""
        plain = Counter({text: uses for text, uses in self.spellings.items() if not text.isupper()})
        text = (plain or self.spellings).most_common(1)[0][0]
        text = " ".join(word if word[1:2].isupper() else word.lower() for word in text.split())
        return text[0].upper() + text[1:]


def find_terms(questions: Sequence[Mapping[str, float]]) -> dict[Key, Term]:
    """Each question is its sentences, with how much each says about the question's topic."""
    tokens = {sentence: _TOKEN.findall(sentence) for question in questions for sentence in question}
    verbs = _verbs(list(tokens.values()))
    terms: dict[Key, Term] = defaultdict(Term)
    keys_in: dict[str, list[Key]] = {sentence: [] for sentence in tokens}
    for sentence, split in tokens.items():
        for span, whole, as_noun in _spans(split, verbs):
            key = tuple(map(singular, span))
            if words.TEST_WORDS.isdisjoint(key):
                keys_in[sentence].append(key)
                term = terms[key]
                term.spellings[" ".join(span)] += 1
                term.whole += whole
                term.as_noun += as_noun
    for number, question in enumerate(questions):
        for sentence, weight in question.items():
            for key in keys_in[sentence]:
                terms[key].weights[number] = max(weight, terms[key].weights.get(number, 0))
    return {key: term for key, term in terms.items() if _is_term(key, term)}


@lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![siu])s$", "", re.sub(r"ies$", "y", word.lower()))


def _is_term(key: Key, term: Term) -> bool:
    vague = all(word in words.VAGUE_NOUNS or word == "of" for word in key)
    if vague or not term.as_noun or _ADJECTIVE.fullmatch(key[-1]):
        return False
    if "of" in key:
        return term.uses >= 3 and key[0] not in ("number", "value", "type", "kind", "set", "example")
    return len(key) > 1 or (len(key[0]) > 2 and 4 * term.whole >= term.uses)


def _verbs(sentences: Sequence[Sequence[str]]) -> set[str]:
    """Words that the course uses far more often as a verb than as a noun."""
    votes: Counter[str] = Counter()
    for sentence in sentences:
        for before, word, after in _in_context(sentence):
            if before in _NOUN_OPENERS or after in ("is", "are", "of"):
                votes[word.lower()] -= 4
            elif after in words.ARTICLES or before in words.SUBJECTS:
                votes[word.lower()] += 1
            elif after in (".", "?", ",") and before not in words.FUNCTION_WORDS:
                votes[word.lower()] -= 1
    return {word for word, vote in votes.items() if vote > 0}


def _in_context(sentence: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each word between its neighbours, which are in lower case unless they are a variable such as A."""
    lower = [word if len(word) == 1 and place else word.lower() for place, word in enumerate(sentence)]
    return zip(["", *lower], [*sentence, ""], [*lower[1:], "", ""], strict=False)


def _runs(sentence: Sequence[str], verbs: set[str]) -> Iterator[tuple[str, list[str], str]]:
    """Each unbroken run of content words, with the words before and after it."""
    opener = ""
    run: list[str] = []
    for before, word, after in _in_context(sentence):
        lower = word.lower()
        has_object = after in words.ARTICLES and (before not in _NOUN_OPENERS or lower.endswith("ing"))
        content = _WORD.fullmatch(word) and not _NO_WORD.fullmatch(word) and lower not in words.FUNCTION_WORDS
        keyword = word.isupper() and len(word) > 1 and run and run[-1].isupper()  # the BY of ORDER BY
        if keyword or (content and lower not in verbs and not has_object):
            run.append(word)
        elif run or lower not in words.POINTERS:
            if run:
                yield opener, run, lower
            opener, run = lower, []


def _spans(sentence: Sequence[str], verbs: set[str]) -> Iterator[tuple[list[str], bool, bool]]:
    """Each possible term, with whether it is a whole run, and whether it stands where nouns do."""
    head: list[str] = []
    for opener, run, closer in _runs(sentence, verbs):
        noun = opener in _NOUN_OPENERS or closer in words.AFTER_NOUNS or opener == closer == ""
        if len(run) > 2 and run[0].endswith("ing") and opener not in words.ARTICLES:
            run, noun = run[1:], True  # "reducing cognitive load" is about cognitive load
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST_TERM, len(run)) + 1):
                whole = end - start == len(run)
                yield run[start:end], whole, whole and noun
        if head and opener == "of" and len(head) + len(run) < LONGEST_TERM:
            yield [*head, "of", *run], True, True
        head = run if closer == "of" else []
