"""Two views of a course's questions beside their embeddings: their wording, and their key words."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from kcdash import language
from kcdash.embeddings.vectors import Vectors, centred, unit

Embed = Callable[[Sequence[str]], Vectors]

DIMENSIONS = 96
# The words of a sentence that n questions share count n to the power of minus this.
SHARING = 0.25
RARITY = 0.75  # the power of a term's inverse document frequency
MOST_KEY_WORDS = 4000
_SYMBOL = re.compile(rf"{language.LETTER}+|\S")


def wording(texts: Sequence[str], others: Sequence[str]) -> tuple[Vectors, Vectors]:
    """Latent semantic analysis of words, signs and their pairs: (texts, d) and (others, d), of unit length.

    It is fitted to `texts`, which have a sentence a line. Numbers and variables count by their place alone,
    so that formulas of one form lie together.
    """
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    lines = [list(dict.fromkeys(text.split("\n"))) for text in texts]
    sharers = Counter(line for text in lines for line in text)
    column = {line: place for place, line in enumerate(sharers)}
    rows, columns, weights = zip(
        *((row, column[line], sharers[line] ** -SHARING) for row, text in enumerate(lines) for line in text),
        strict=True,
    )
    counter = CountVectorizer(analyzer=_terms, dtype=np.float32)
    counts = csr_array((np.float32(weights), (rows, columns))) @ counter.fit_transform(sharers)
    holders = np.bincount(counts.indices)
    shared = holders >= min(2, len(texts))
    rarity = np.float32(1 + np.log((1 + len(texts)) / (1 + holders[shared]))) ** RARITY
    terms, other_terms = (
        csr_array(found)[:, shared].log1p().multiply(rarity).tocsr()
        for found in (counts, counter.transform([*others, ""])[:-1])
    )
    axes = randomized_svd(normalize(terms), DIMENSIONS, n_iter=4, random_state=0)[2].T
    return unit(terms @ axes), unit(other_terms @ axes)


def _terms(line: str) -> list[str]:
    form = re.sub(r"\b[a-z]\b|(?<=\d)[a-z](?![a-z])|(?<![a-z])[a-z](?=[²³⁰-⁹])", "x", line.casefold())
    symbols = _SYMBOL.findall(re.sub("[³⁴-⁹]+", "^", re.sub(r"\d+", "0", form)))
    # The empty term is in every text, so that no course is left without any.
    return ["", *symbols, *map(" ".join, pairwise(symbols))]


def keyness(texts: Sequence[str], spoken: str) -> dict[str, float]:
    """For each word in lower case, log10 of how much more often the texts use it than the language does.

    A sentence that several texts share counts once.
    """
    lines = dict.fromkeys(line for text in texts for line in text.split("\n"))
    uses = Counter(word for line in lines for word in words_of(line, spoken))
    total = uses.total()
    return {word: np.log10(count / total / language.frequency(word, spoken)) for word, count in uses.items()}


def words_of(text: str, spoken: str) -> list[str]:
    """Its distinct words, in lower case."""
    return list(dict.fromkeys(map(str.lower, filter(language.is_word, language.tokens(text, spoken)))))


def key_words(texts: Sequence[str], centre: Vectors, embed: Embed, spoken: str) -> Vectors:
    """The weighted mean (texts, d) of the embeddings of each text's words; zero for a text without any.

    A word counts as far as it is typical of the course, whose mean embedding is `centre` (d,), and rare
    within it. So "torque" outweighs "child", and questions meet that use different terms for one thing.
    """
    from scipy.sparse import csr_array

    key, words = keyness(texts, spoken), [words_of(text, spoken) for text in texts]
    holders = Counter(word for found in words for word in found if key.get(word, 0) > 0)
    common = [word for word, count in holders.most_common(MOST_KEY_WORDS) if 1 < count < len(texts)]
    if len(common) < 2:
        return np.zeros((len(texts), len(centre)), np.float32)
    vectors = embed(common)
    weights = np.array([key[word] * np.sqrt(np.log(len(texts) / holders[word])) for word in common])
    weights *= np.sqrt(np.maximum(vectors @ centre, 0))
    column = {word: place for place, word in enumerate(common)}
    columns = [[column[word] for word in found if word in column] for found in words]
    flat, bounds = (
        np.fromiter((at for found in columns for at in found), int),
        np.cumsum([0, *map(len, columns)]),
    )
    bags = csr_array((np.float32(weights[flat]), flat, bounds), shape=(len(texts), len(common)))
    return unit(bags @ centred(vectors))
