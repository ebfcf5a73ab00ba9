"""The two kinds of language model that can name KCs: one on this machine, and one at an endpoint."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kcdash.digest import digest
from kcdash.drafting.extraction.prompts import REPLY_FORMAT
from kcdash.drafting.naming import local_prompts
from kcdash.drafting.naming.briefs import Brief
from kcdash.drafting.naming.unique_names import split_focus
from kcdash.llm import local_models
from kcdash.llm.download import download, find_folder
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import Reply, Request, estimate
from kcdash.progress import Progress
from kcdash.words import count

if TYPE_CHECKING:
    from kcdash.llm.chat_model import ChatModel

Keep = Callable[[list[Reply]], None]  # stores replies as they arrive
Ask = Callable[[Sequence[Brief], Keep, Progress], None]

ENDPOINT_TASKS = {
    "KC": "You will be shown questions from a course that test one knowledge component, with key phrases "
    "taken from them. Give that one knowledge component a name of 2 to 4 words that an instructor would "
    "use, followed in brackets by 2 to 4 words on what these questions focus on, as in "
    '"Depreciation (expense and book value)". Describe it in one sentence. Write in the language of the '
    "questions, and ignore the people, objects and numbers in their stories.",
    "topic": "You will be shown the sections of one unit of a course. Sum them up as a single knowledge "
    "component: a name of 1 to 4 words that could head the unit, and a description of one sentence. Write in "
    "the language of the sections.",
}
NO_NAME = "The reply holds no name."
_one_model_in_memory = threading.Lock()


class LocalNamer:
    retries_failures = False  # the same prompt would fail in the same way

    def __init__(self, model: str) -> None:
        self.model = model
        self.title = Path(model).name

    def key(self, brief: Brief) -> str:
        return digest("local", self.model, local_prompts.conversation(brief))

    def needs(self, briefs: Sequence[Brief]) -> str:
        """The download, memory and time that naming these takes."""
        here, known = find_folder(self.model) is not None, local_models.MODELS.get(self.model)
        opening = f"A small language model, {self.title}, runs on this computer: free, and in private."
        if known is None:
            fetch = "" if here else " It is downloaded first."
            return f"{opening}{fetch} kcdash does not know how much memory and time it needs."
        hardware = local_models.hardware_for(known.gigabytes)
        minutes = count(math.ceil(hardware.seconds_for(known, len(briefs)) / 60), "minute")
        fetch = "It is already downloaded" if here else f"It is a download of {known.gigabytes} GB, once"
        memory = f"{math.ceil(hardware.gigabytes_for(known.gigabytes))} GB of memory"
        if not hardware.holds(known.gigabytes):
            memory += f", where this computer has only {hardware.gigabytes:.0f} GB in all,"
        place = "processor" if hardware.device == "cpu" else "GPU"
        return f"{opening} {fetch}. It needs {memory} and roughly {minutes} on the {place}."

    def fetch(self, progress: Progress) -> Path:
        return find_folder(self.model) or download(self.model, progress)

    @contextmanager
    def started(self, progress: Progress) -> Iterator[Ask]:
        """Download and load the model. It leaves memory with the block."""
        while not _one_model_in_memory.acquire(timeout=0.5):
            progress(0, "Waiting for the names of another model")
        try:
            folder = self.fetch(progress)
            progress(0, f"Loading {self.title}")
            from kcdash.llm.chat_model import ChatModel

            with ChatModel(folder) as loaded:
                yield lambda briefs, keep, progress: self._ask(loaded, briefs, keep, progress)
        finally:
            _one_model_in_memory.release()

    def _ask(self, loaded: "ChatModel", briefs: Sequence[Brief], keep: Keep, progress: Progress) -> None:
        total = count(len(briefs), briefs[0].kind)
        activity = f"Reading {total}"
        written = loaded.replies(
            [local_prompts.conversation(brief) for brief in briefs],
            opening=local_prompts.REPLY_OPENINGS[briefs[0].kind],
            is_complete=local_prompts.is_complete,
            interject=partial(local_prompts.second_line, briefs[0].kind),
            longest_reply=local_prompts.LONGEST_REPLY,
            report=lambda share: progress(share, activity),
        )
        for done, (number, text) in enumerate(written, 1):
            key, named = self.key(briefs[number]), local_prompts.read_reply(briefs[number], text)
            keep([Reply(key, [named]) if named else Reply(key, failure=NO_NAME)])
            activity = f"Named {done:,} of {total}" + (f": {split_focus(named[0])[0]}" if named else "")


class EndpointNamer:
    retries_failures = True

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.title = endpoint.model

    def key(self, brief: Brief) -> str:
        return self._request(brief).key

    def needs(self, briefs: Sequence[Brief]) -> str:
        """What naming these sends, to whom, and at what cost."""
        where = self.endpoint.destination
        return (
            f"{count(len(briefs), 'request')} will be sent to {self.title} at {where}, with a few "
            "questions and raw KCs for each KC, and nothing about students. "
            f"Estimate: {estimate([self._request(brief) for brief in briefs], self.endpoint)}."
        )

    @contextmanager
    def started(self, progress: Progress) -> Iterator[Ask]:
        from kcdash.llm.chat import ask_all

        yield lambda briefs, keep, progress: ask_all(
            self.endpoint, list(map(self._request, briefs)), keep, progress
        )

    def _request(self, brief: Brief) -> Request:
        instructions, text = f"{ENDPOINT_TASKS[brief.kind]}\n\n{REPLY_FORMAT}", brief.text
        key = digest(self.endpoint.base_url, self.endpoint.model, instructions, text)
        return Request(key, instructions, lambda: [{"type": "text", "text": text}], len(text), most_kcs=1)


Namer = LocalNamer | EndpointNamer
