"""Work for a language model, written once as prompts and a way to take replies, and done by any route."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, partial
from typing import NamedTuple

from kcdash.errors import KcdashError
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.language_models import LARGE_ROOM, LanguageModel, Prompt, Room, language_model
from kcdash.llm.requests import CUT_OFF, Reply
from kcdash.progress import Progress, portion, silent
from kcdash.store import replies, settings
from kcdash.store.database import Store
from kcdash.words import shorten

CHATBOT = "a chatbot"
LONGEST_REPLY = 2_000_000  # characters
LONGEST_SUBJECT = 300
TRIES = 3  # the most prompts that are sent for each that a perfect model would need


class Pasted(NamedTuple):
    questions: int  # or groups of them, that the reply has settled
    sentence: str


class UnusableReply(KcdashError):
    """Nothing in a reply could be taken."""


class Task(ABC):
    """A person copies `prompts` to a chatbot and gives its reply to `paste`, or `ask` does both."""

    in_turn = True  # whether a reply can change the prompts after it

    def __init__(self, store: Store) -> None:
        self.store = store
        self.saved_in: str | None = None  # the KC model that a reply has changed, if any

    @abstractmethod
    def prompts(self, progress: Progress = silent, *, room: Room = LARGE_ROOM) -> list[Prompt]:
        """All that is left to ask. They hold no student data."""

    @abstractmethod
    def _take(self, reply: str, by: str) -> Pasted: ...

    def paste(self, reply: str, *, by: str = CHATBOT) -> Pasted:
        """Keep all that is sound in a reply. What it lacks comes back in the next prompt."""
        if len(reply) > LONGEST_REPLY:
            raise UnusableReply(f"A reply may have {LONGEST_REPLY:,} characters. Paste it in parts.")
        if "Reply in one code block, with these lines only." in reply and "\nQUESTIONS" in reply:
            raise UnusableReply(
                "That is the prompt itself. Give it to the chatbot, and paste what that says."
            )
        return self._take(reply, by)

    @property
    def subject(self) -> str:
        """What the course is about, in a few words. It may be empty."""
        _, about = settings.load(self.store, "prompt", ("", ""))
        return settings.load(self.store, "subject", shorten(about, LONGEST_SUBJECT))

    def set_subject(self, text: str) -> None:
        # A setting of its own: a change to the extraction prompt would have every question paid for again.
        settings.save(self.store, "subject", shorten(text, LONGEST_SUBJECT))

    def needs(self, by: Endpoint | str | None, progress: Progress = silent) -> str:
        """What `ask` would send, to whom and at what cost, or the download, memory and time that it takes."""
        model = language_model(by)
        prompts = self.prompts(progress, room=model.room)
        return model.needs(prompts) if prompts else "There is nothing left to ask."

    def ask(self, by: Endpoint | str | None, progress: Progress = silent) -> None:
        """Have an endpoint, or a local model given by its name or folder, answer until nothing is left.

        Prompts shrink until they fit the model's context. What it fails on several times is left waiting.
        """
        model = language_model(by)
        room, passed_over, sent, failure = model.room, 0, 0, ""
        total = allowed = 0
        with ExitStack() as stack:
            start = cache(lambda: stack.enter_context(model.started(portion(progress, 0, 0))))
            while waiting := self.prompts(portion(progress, 0, 0), room=room):
                left = sum(prompt.questions for prompt in waiting)
                total, allowed = max(total, left, 1), max(allowed, TRIES * len(waiting))
                due = waiting[passed_over:][: 1 if self.in_turn else None]
                if not due or sent >= allowed:
                    break
                done = 1 - left / total if left else 0
                part = portion(progress, done, done + sum(prompt.questions for prompt in due) / total)
                outcomes = self._from_store(model, due)
                if not outcomes:
                    start()(due, partial(self._keep, model, outcomes), part)
                    sent += len(due)
                failure = next(filter(None, outcomes), failure)
                if "" in outcomes:
                    continue
                if _overflowed(failure) and room.questions > 1:
                    room, sent, allowed = room.halved, 0, 0
                else:
                    passed_over += len(due)
        if waiting and sum(prompt.questions for prompt in waiting) in (0, total):
            raise KcdashError(f"{model.title} gave no usable reply. {failure}")

    def _from_store(self, model: LanguageModel, prompts: Sequence[Prompt]) -> list[str]:
        """Take the replies that were paid for before, with an empty string for each that was of use."""
        stored = replies.load(self.store)
        found = (stored.get(model.key(prompt.text)) for prompt in prompts)
        return [""] * sum(not self._fault(model, reply) for reply in found if reply and not reply.failure)

    def _keep(self, model: LanguageModel, outcomes: list[str], arrived: list[Reply]) -> None:
        """Store and take replies, and add to `outcomes` why each was of no use, or an empty string."""
        replies.save(self.store, arrived)
        outcomes.extend(self._fault(model, reply) for reply in arrived)

    def _fault(self, model: LanguageModel, reply: Reply) -> str:
        try:
            self.paste(reply.text, by=model.title)
        except UnusableReply as fault:
            return reply.failure or str(fault)
        return ""


def _overflowed(failure: str) -> bool:
    """Whether a prompt, or the prompt with its reply, was too long. Every server's refusal says "context"."""
    return failure == CUT_OFF or "context" in failure.lower()
