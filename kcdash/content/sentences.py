"""What each question itself asks, apart from what it shares with others: as sentences, a text and a title."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kcdash.content.formulas import plain_formulas
from kcdash.domain.question import Passage, Question, plain_text
from kcdash.words import shorten

# The share of the questions, and the number, from which a repeated sentence is boilerplate or a stock phrase.
BOILERPLATE = 0.3, 6  # such as a copyright line, which is dropped
STOCK = 0.05, 10  # such as "Who is correct?", which says nothing about the subject
LONGEST_PASSAGE = 6000  # characters; of a longer one, the start and the end are read
SHORT_LINE = 20
LONG_ASKING = 220
SHORT = 140  # characters; a question this short is all its own
_SENTENCE_END = re.compile(
    r"""(?<=[.?!])(?<!\b\w\.\w\.)(?<!\b[A-Z][rs]\.)(?<!\bMrs\.)\s+(?![a-z,;)])  # not e.g. or Dr.
      | (?<=\w\w[.?!])(?<!\betc\.)(?<!\bvs\.)\s+(?=[a-z])
      | (?<=[^\W\d]:)\s+(?=[A-Z]) | (?<=[。．？！؟।])\s* | \s*\n\s*""",
    re.VERBOSE,
)
_SENTENCE_START = re.compile(r"(?<= )[A-Z][a-z]+ [a-z]")
_QUESTION_MARK = re.compile(r"[?？؟]\W*$|_{3}")

# Far past what any embedding model reads, and within the API's limit for one input.
LONGEST_TEXT = 4000

LONGEST_TITLE = 220
TOO_SHORT = 60  # such as "Which of these is true?", where the rest says what it is about
CONTEXT = 60  # characters of a scenario


class Wording(NamedTuple):
    """A question's sentences in plain text, in order, without repeats or boilerplate."""

    scenario: list[str]  # what comes before the asking
    asked: list[str]  # empty only if the question has no text
    sharers: dict[str, int]  # for each of those sentences, the number of questions that have it
    stock: set[str]  # those that very many have
    opens_well: bool  # whether the asking starts with a question, or with the stem after a shared passage


def read_wordings(questions: Sequence[Question]) -> list[Wording]:
    """One for each question. What counts as shared depends on all of them."""
    passages = [(_sentences(question.shared), _sentences(question.stem)) for question in questions]
    # Copies of one question share nothing with each other, or they would have no words of their own.
    distinct = {(*shared, *stem) for shared, stem in passages}
    sharers = Counter(sentence for sentences in distinct for sentence in set(sentences))
    most, many = (max(share * len(distinct), fewest) for share, fewest in (BOILERPLATE, STOCK))
    wordings = []
    for shared, stem in passages:
        stem = [sentence for sentence in stem if sharers[sentence] < most] or stem
        shared = [sentence for sentence in shared if sharers[sentence] < most and sentence not in stem]
        if not stem:
            shared, stem = [], shared
        counts = {sentence: sharers[sentence] for sentence in (*shared, *stem)}
        stock = {sentence for sentence, count in counts.items() if count >= many}
        start = _start_of_asking(stem, sharers, stock)
        opens_well = start in _questions(stem) or (
            bool(shared) and not start and _length(stem) <= LONG_ASKING
        )
        wordings.append(Wording([*shared, *stem[:start]], stem[start:], counts, stock, opens_well))
    return wordings


def split_sentences(text: str) -> list[str]:
    """The text's distinct sentences, with formulas in plain characters."""
    if len(text) > LONGEST_PASSAGE:
        text = f"{text[: LONGEST_PASSAGE // 2]}\n{text[-LONGEST_PASSAGE // 2 :]}"
    pieces = (" ".join(piece.split()) for piece in _SENTENCE_END.split(plain_formulas(text)))
    # Short lines, as in code or a table, repeat on purpose.
    distinct = {text if len(text) > SHORT_LINE else place: text for place, text in enumerate(pieces) if text}
    return list(distinct.values())


def _questions(sentences: Sequence[str]) -> list[int]:
    """The places of those with a question mark or a blank to fill, and of a last one that ends in a colon."""
    return [
        place
        for place, sentence in enumerate(sentences)
        if _QUESTION_MARK.search(sentence) or (place == len(sentences) - 1 and sentence.endswith((":", "：")))
    ]


def _length(sentences: Sequence[str]) -> int:
    return sum(map(len, sentences))


def _sentences(passage: Passage) -> list[str]:
    return split_sentences(plain_text(passage))


def _start_of_asking(sentences: Sequence[str], sharers: Counter[str], stock: set[str]) -> int:
    """The first sentence that asks, after any opening that other questions share."""
    if _length(sentences) <= SHORT:
        return 0
    # The shared opening ends where the sentences become as rare as they ever do.
    rarest = min(sharers[sentence] for sentence in sentences)
    own = next(place for place, sentence in enumerate(sentences) if sharers[sentence] == rarest)
    asking = [place for place in _questions(sentences) if not stock.issuperset(sentences[place:])]
    if later := [place for place in asking if place >= own]:
        return later[0]
    if asking and _length(sentences[asking[-1] : own]) <= SHORT:
        return asking[-1]  # such as "Is this true?" before a statement
    ends_its_own = all(sharers[sentence] == rarest for sentence in sentences[own:])
    return own if ends_its_own and _length(sentences[:own]) > SHORT / 2 else 0


def question_texts(questions: Sequence[Question]) -> list[str]:
    """A text for each question, with a sentence a line. It is empty if the question has nothing to read."""
    return list(map(question_text, questions, read_wordings(questions)))


def question_text(question: Question, wording: Wording) -> str:
    """What it asks comes first: a model reads only so far, and a long scenario must not push that out."""
    stock = wording.stock if wording.sharers.keys() - wording.stock else set()
    choices = [plain_text(option) for option in question.options] or [question.answer]
    # A lone letter only points at an option.
    choices = [plain_formulas(text) for text in choices if len(text) > 1 or not text.isalpha()]
    lines = [*wording.asked, " ".join(" ".join(choices).split()), *wording.scenario]
    text = "\n".join(line for line in lines if line and line not in stock)
    return f"{question.focus}\n{text}".strip()[:LONGEST_TEXT] if text else ""


def find_titles(questions: Sequence[Question]) -> list[str]:
    """What each question asks. One that says too little, or the same as another, gets some context.

    A title begins with the question that is put, or else where the text begins.
    """
    wordings = read_wordings(questions)
    titles = [_title(question, wording) for question, wording in zip(questions, wordings, strict=True)]
    alike = defaultdict(list)
    for place, title in enumerate(titles):
        alike[title].append(place)
    for places in (places for title, places in alike.items() if len(places) > 1 and title.endswith("…")):
        texts = [" ".join(wordings[place].asked) for place in places]
        for place, ending in zip(places, _after_shared_opening(texts), strict=True):
            titles[place] = shorten(ending, LONGEST_TITLE) or titles[place]
    uses = Counter(titles)
    return [
        shorten(f"{title} {_context(question, wording)}", LONGEST_TITLE)
        if uses[title] > 1 or len(title) < TOO_SHORT
        else title
        for question, wording, title in zip(questions, wordings, titles, strict=True)
    ]


def _after_shared_opening(texts: Sequence[str]) -> list[str]:
    """Each text from the last capital before they differ, where a platform has run its lines together.

    They are all empty if the texts do not differ, or differ from the start.
    """
    first, last = min(texts), max(texts)
    same = next((at for at, (one, other) in enumerate(zip(first, last, strict=False)) if one != other), 0)
    capitals = (found.start() for found in _SENTENCE_START.finditer(first, max(same - SHORT, 0)))
    nearby_word = first.rfind(" ", 0, max(same - CONTEXT, 0)) + 1
    start = max((at for at in capitals if at <= same), default=nearby_word)
    return [text[start:] if start else "" for text in texts]


def _title(question: Question, wording: Wording) -> str:
    focus = f" [{shorten(plain_formulas(question.focus), CONTEXT)}]" if question.focus else ""
    room = LONGEST_TITLE - len(focus)
    if wording.opens_well:
        return shorten(" ".join(wording.asked), room) + focus
    sentences = [*wording.scenario, *wording.asked]
    # With no question mark to go by, the task is taken to stand last.
    start = len(wording.scenario)
    while start < len(sentences) - 1 and len(" ".join(sentences[start:])) > room - CONTEXT:
        start += 1
    ending = " ".join(sentences[start:])
    longest_opening = CONTEXT if wording.scenario else max(room - len(ending) - 1, CONTEXT)
    return shorten(f"{shorten(' '.join(sentences[:start]), longest_opening)} {ending}", room) + focus


def _context(question: Question, wording: Wording) -> str:
    """The opening of its scenario if the title lacks it, or else its options."""
    if wording.scenario and wording.opens_well:
        return f"({shorten(' '.join(wording.scenario), CONTEXT)})"
    options = "; ".join(filter(None, (plain_formulas(plain_text(option)) for option in question.options)))
    return f"({shorten(options, LONGEST_TITLE // 2)})" if options else ""
