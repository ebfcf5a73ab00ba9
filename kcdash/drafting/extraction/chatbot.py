"""Raw KCs through a chatbot, for those without an API key: prompts to copy, and replies to paste back."""

from collections import Counter
from typing import NamedTuple

from kcdash.content.content import Content
from kcdash.content.pictures import Pictures
from kcdash.domain.question import Question, RawKC
from kcdash.drafting.extraction import chatbot_text as chatbot
from kcdash.drafting.extraction.chatbot_text import ChatbotPrompt
from kcdash.drafting.extraction.extraction import Extraction
from kcdash.drafting.extraction.language_model import transcribe_first
from kcdash.errors import KcdashError
from kcdash.progress import Progress, silent
from kcdash.store import questions, raw_kcs
from kcdash.store.database import Store
from kcdash.words import count

LONGEST_REPLY = 2_000_000  # characters
NAMES_REPEATED = 60


class ChatbotStatus(NamedTuple):
    """Counts of the questions that have an item. Those with the same content count once."""

    answered: int
    waiting: int
    wordless: int  # a chatbot would have to make their KCs up, so they are in no prompt

    @property
    def sentence(self) -> str:
        total = count(self.answered + self.waiting, "question")
        done = f"The chatbot has answered {self.answered:,} of {total}."
        return f"{done} Left out, with no words to show: {self.wordless:,}." if self.wordless else done


class Pasted(NamedTuple):
    questions: int  # that the reply answered
    unknown: list[str]  # its ids that fit no question as it now stands

    @property
    def sentence(self) -> str:
        taken = f"Took raw KCs for {count(self.questions, 'question')} from the reply."
        if not self.unknown:
            return taken
        return f"{taken} Skipped {count(len(self.unknown), 'answer')} with an id that fits no question."


class Chatbot:
    def __init__(self, store: Store) -> None:
        self.store = store

    def ready(self) -> bool:
        """Whether every recording and picture has been turned into the text that a prompt can hold."""
        return not Content(self.store).untranscribed() and not Pictures(self.store).unread()

    def prepare(self, progress: Progress = silent) -> None:
        transcribe_first(self.store, progress)

    def status(self) -> ChatbotStatus:
        matched, unanswered = self._matched(), self._unanswered()
        waiting = sum(map(chatbot.has_words, unanswered))
        return ChatbotStatus(len(matched) - len(unanswered), waiting, len(unanswered) - waiting)

    def prompts(self, progress: Progress = silent) -> list[ChatbotPrompt]:
        """Prompts for the questions that no reply has answered. They hold no student data and no labels."""
        self.prepare(progress)
        names = Counter(kc.name for entry in self._answers() for kc in entry.raw_kcs)
        commonest = [name for name, _ in names.most_common(NAMES_REPEATED)]
        waiting = filter(chatbot.has_words, self._unanswered())
        return list(chatbot.prompts(waiting, Extraction(self.store).prompt.course, commonest))

    def paste(self, reply: str) -> Pasted:
        """Put in use every whole answer in a reply. What it lacks comes back in the next prompt."""
        if len(reply) > LONGEST_REPLY:
            raise KcdashError(f"A reply may have {LONGEST_REPLY:,} characters. Paste it in parts.")
        if not (answers := chatbot.read_reply(reply)):
            raise KcdashError(
                "That is the prompt itself. Paste it into the chatbot, then copy the chatbot's reply."
                if chatbot.TASK[:40] in reply
                else "That holds no whole answer. Ask the chatbot to reply in JSON, as the prompt says."
            )
        known = questions.load(self.store)
        codes = {name: code for name, one in known.items() if (code := chatbot.code_of(one)) in answers}
        if not codes:
            raise KcdashError(
                "No id in the reply fits a question of this course. It is for another course, the questions "
                "have changed, or the chatbot did not copy the ids. Copy the prompt again."
            )
        lines = {name: [RawKC(name, *kc) for kc in answers[code]] for name, code in codes.items()}
        raw_kcs.save(self.store, {"extractor": "chatbot"}, lines, known)
        used = set(codes.values())
        return Pasted(len(used), [code for code in answers if code not in used])

    def _answers(self) -> list[raw_kcs.Extracted]:
        return [one for one in raw_kcs.entries(self.store) if one.source == "chatbot" and not one.outdated]

    def _matched(self) -> dict[str, list[Question]]:
        """The questions that have an item, by their id in a prompt."""
        matched, by_code = set(questions.links(self.store).values()), dict[str, list[Question]]()
        for question in questions.load(self.store).values():
            if question.id in matched:
                by_code.setdefault(chatbot.code_of(question), []).append(question)
        return by_code

    def _unanswered(self) -> list[Question]:
        answered = {entry.question for entry in self._answers()}
        return [same[0] for same in self._matched().values() if any(one.id not in answered for one in same)]
