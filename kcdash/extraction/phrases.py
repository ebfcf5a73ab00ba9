"""The terms of a course: runs of words that its questions use as whole noun phrases.

There is no grammar here. How the course itself uses a word shows whether it is a noun or a verb.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kcdash.extraction import vocabulary as words

LONGEST_TERM = 4
_TOKEN = re.compile(r"\w+(?:[-.]\w+)*(?:\(|n['’]t|['’]s\b)?|\S")
_WORD = re.compile(r"\d?[A-Z]{2,}s?|[^\W\d_][^\W\d_A-Z]*(?:-[^\W\d_]+)+|[^\W\d_][^\W\d_A-Z]{2,}")
_NOUN_OPENERS = words.ARTICLES | words.PREPOSITIONS

Key = tuple[str, ...]


@dataclass
class Term:
    spellings: Counter[str] = field(default_factory=Counter)
    weights: dict[int, float] = field(default_factory=dict)  # by question: its most telling use there
    uses: int = 0
    whole: int = 0  # uses that are not part of a longer run
    as_noun: int = 0  # whole uses after an article or preposition, or standing alone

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
    spans = {sentence: list(_spans(split, verbs)) for sentence, split in tokens.items()}
    terms: dict[Key, Term] = defaultdict(Term)
    for found in spans.values():
        for key, text, whole, as_noun in found:
            term = terms[key]
            term.spellings[text] += 1
            term.uses += 1
            term.whole += whole
            term.as_noun += as_noun
    for number, question in enumerate(questions):
        for sentence, weight in question.items():
            for key, *_ in spans[sentence]:
                terms[key].weights[number] = max(weight, terms[key].weights.get(number, 0))
    return {key: term for key, term in terms.items() if _is_term(key, term)}


def singular(word: str) -> str:
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![siu])s$", "", re.sub(r"ies$", "y", word.lower()))


def _is_term(key: Key, term: Term) -> bool:
    vague = all(word in words.VAGUE_NOUNS for word in key)
    adjective = re.search(r"[^e]ed$|ous$|ful$|less$|ible$|[^e]est$|ical$", key[-1]) and len(key[-1]) > 5
    return term.as_noun > 0 and not vague and not adjective and (len(key) > 1 or 4 * term.whole >= term.uses)


def _verbs(sentences: Sequence[Sequence[str]]) -> set[str]:
    """Words that the course uses more often as a verb or an adverb than as a noun."""
    votes: Counter[str] = Counter()
    for sentence in sentences:
        padded = ["", *map(str.lower, sentence), ""]
        for before, word, after in zip(padded, padded[1:], padded[2:], strict=False):
            if before in _NOUN_OPENERS:
                votes[word] -= 1
            elif after in words.ARTICLES or (after == "that" and word.endswith("s")):
                votes[word] += 1
            elif after in words.AFTER_NOUNS:
                votes[word] -= 1
            elif before in words.SUBJECTS:
                votes[word] += 0.5
            votes[word] += 2 * bool(re.search(r"(?:al|ive|ent|ct|ous|ful|te|ed|ri|ual)ly$", word))
    return {word for word, vote in votes.items() if vote > 0}


def _spans(tokens: Sequence[str], verbs: set[str]) -> Iterator[tuple[Key, str, bool, bool]]:
    """Each stretch of content words: its key, its text, whether it is whole, and whether it is a noun."""
    run: list[str] = []
    opener = ""
    for position, token in enumerate([*tokens, "."]):
        lower = token.lower()
        if _WORD.fullmatch(token) and lower not in words.FUNCTION_WORDS and lower not in verbs:
            run.append(token)
            continue
        alone = len(run) == position and len(tokens) <= position + 1
        noun = opener in _NOUN_OPENERS or alone or lower in words.AFTER_NOUNS
        keys = [singular(word) for word in run]
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST_TERM, len(run)) + 1):
                whole = end - start == len(run)
                if words.TEST_WORDS.isdisjoint(keys[start:end]):
                    yield tuple(keys[start:end]), " ".join(run[start:end]), whole, whole and noun
        run, opener = [], lower
