"""One interface to a language model: a prompt of text goes in, and lines of text come back.

A task only writes prompts that fit a `Room` and reads replies. A person can carry those to a chatbot, or a
`LanguageModel` answers them: at an endpoint, in Ollama, or in this process.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kcdash.digest import digest
from kcdash.llm import local_models
from kcdash.llm.download import download, find_folder
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import Reply, Request, Schema, estimate, json_in
from kcdash.progress import Progress, in_turn
from kcdash.words import count

if TYPE_CHECKING:
    from kcdash.llm.chat_model import Begun, ChatModel


class Room(NamedTuple):
    """What one prompt may hold."""

    questions: int
    characters: int
    wants_examples: bool = False  # the smallest models follow them far better than instructions

    @property
    def halved(self) -> "Room":
        return self._replace(questions=max(self.questions // 2, 1), characters=self.characters // 2)


class Prompt(NamedTuple):
    text: str
    questions: int  # or groups of them, that it asks about
    reply_tokens: int  # a full reply's rough length
    # The reply as JSON, for servers that can hold a small model to it. Each member stands for a line.
    schema: Schema
    examples: tuple[str, ...] = ()  # prompts and their replies by turns, to go before it


Keep = Callable[[list[Reply]], None]  # stores replies as they arrive
Ask = Callable[[Sequence[Prompt], Keep, Progress], None]

LARGE_ROOM = Room(300, 300_000)  # a chatbot's, or a hosted model's
# Small models lose their place in a long list well before their context is full.
SERVER_ROOM, PROCESS_ROOM = Room(40, 20_000), Room(16, 8_000, wants_examples=True)
INSTRUCTIONS = (
    "You help an instructor to analyse a course. Keep exactly to the form of reply that is asked for."
)
EXAMPLE_LINE = "Example | Reactions | Balance redox equations | Can balance one by half-reactions.\n"
PROMPTS_AT_ONCE = 32  # in this process; writing several replies costs little more than writing one
_one_model_in_memory = threading.Lock()


class ServedModel:
    """A model at an OpenAI-compatible endpoint, or in Ollama."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint, self.title = endpoint, endpoint.model
        self.room = SERVER_ROOM if endpoint.on_this_machine else LARGE_ROOM

    def key(self, *content: object) -> str:
        """A hash of the model and of what it is asked."""
        return digest(self.endpoint.base_url, self.endpoint.model, *content)

    def needs(self, prompts: Sequence[Prompt]) -> str:
        """What these prompts send, to whom, and at what cost."""
        return (
            f"{count(len(prompts), 'prompt')} will be sent to {self.title} at {self.endpoint.destination}, "
            "with questions and nothing about students. "
            f"Estimate: {estimate([self._request(prompt) for prompt in prompts], self.endpoint)}."
        )

    @contextmanager
    def started(self, progress: Progress) -> Iterator[Ask]:
        yield self._ask

    def _ask(self, prompts: Sequence[Prompt], keep: Keep, progress: Progress) -> None:
        from kcdash.llm.chat import ask_all

        def keep_lines(replies: list[Reply]) -> None:
            # Only a reply that was cut off is left without its last line break.
            keep([one._replace(text=_as_lines(one.text) + "\n" * (not one.failure)) for one in replies])

        ask_all(self.endpoint, [self._request(prompt) for prompt in prompts], keep_lines, progress)

    def _request(self, prompt: Prompt) -> Request:
        return Request(
            self.key(prompt.text),
            INSTRUCTIONS,
            lambda: [{"type": "text", "text": prompt.text}],
            len(prompt.text),
            schema=prompt.schema if self.endpoint.on_this_machine else None,
            expected_tokens=prompt.reply_tokens,
        )


class LocalModel:
    """A model that runs in this process, given as a folder or by its name on Hugging Face."""

    room = PROCESS_ROOM

    def __init__(self, model: str) -> None:
        self.model, self.title = model, Path(model).name

    def key(self, *content: object) -> str:
        """A hash of the model and of what it is asked."""
        return digest("local", self.model, *content)

    def needs(self, prompts: Sequence[Prompt]) -> str:
        """The download, memory and time that these prompts take."""
        here, known = find_folder(self.model) is not None, local_models.MODELS.get(self.model)
        opening = f"A small language model, {self.title}, runs on this computer: free, and in private."
        if known is None:
            fetch = "" if here else " It is downloaded first."
            return f"{opening}{fetch} kcdash does not know how much memory and time it needs."
        hardware = local_models.hardware_for(known.gigabytes)
        seconds = hardware.seconds_for(known, sum(prompt.questions for prompt in prompts))
        fetch = "It is already downloaded" if here else f"It is a download of {known.gigabytes} GB, once"
        memory = f"{math.ceil(hardware.gigabytes_for(known.gigabytes))} GB of memory"
        if not hardware.holds(known.gigabytes):
            memory += f", where this computer has only {hardware.gigabytes:.0f} GB in all,"
        time, place = (
            count(math.ceil(seconds / 60), "minute"),
            "processor" if hardware.device == "cpu" else "GPU",
        )
        return f"{opening} {fetch}. It needs {memory} and roughly {time} on the {place}."

    @contextmanager
    def started(self, progress: Progress) -> Iterator[Ask]:
        """Download and load the model. It leaves memory with the block."""
        with in_turn(_one_model_in_memory, progress, "Waiting for another language model to finish"):
            folder = find_folder(self.model) or download(self.model, progress)
            progress(0, f"Loading {self.title}")
            with local_models.transformers_lock:
                from kcdash.llm.chat_model import ChatModel

                loaded = ChatModel(folder)
            with loaded:
                yield partial(self._ask, loaded)

    def _ask(self, loaded: "ChatModel", prompts: Sequence[Prompt], keep: Keep, progress: Progress) -> None:
        def report(done: int, size: int, share: float) -> None:
            activity = f"{self.title} has answered {done:,} of {len(prompts):,}"
            progress((done + share * size) / len(prompts), activity)

        for done in range(0, len(prompts), PROMPTS_AT_ONCE):
            batch = prompts[done : done + PROMPTS_AT_ONCE]
            longest = 3 * max(prompt.reply_tokens for prompt in batch) // 2
            written = loaded.replies(
                list(map(_begun, batch)), longest=longest, report=partial(report, done, len(batch))
            )
            replies = (reply.removeprefix(EXAMPLE_LINE) for reply in written)
            keep([Reply(self.key(one.text), text=reply) for one, reply in zip(batch, replies, strict=True)])


def _begun(prompt: Prompt) -> "Begun":
    """Left to itself, a small model chats first, takes a lone verb for a skill's name, and answers twice."""
    from kcdash.llm.chat_model import Begun

    keys = [member.split()[0] for member in prompt.schema["required"]]
    example = "" if prompt.examples or keys[0].isdigit() else EXAMPLE_LINE
    return Begun([*prompt.examples, prompt.text, f"{example}{keys[0]} |"], rf"(?m)^{keys[-1]} \|.*\n")


LanguageModel = ServedModel | LocalModel


def language_model(by: Endpoint | str | None) -> LanguageModel:
    """The model at an endpoint, the local one of that name or folder, or the best that this machine holds."""
    return ServedModel(by) if isinstance(by, Endpoint) else LocalModel(by or local_models.default_model())


def _as_lines(text: str) -> str:
    """A reply in a prompt's schema as the lines that it stands for. Any other stays as it is."""

    def cells(value: Any) -> str:
        if isinstance(value, dict):
            return " | ".join(" ".join(str(cell).replace("|", " ").split()) for cell in value.values())
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    try:
        members = json_in(text).items() if text.startswith("{") else None
    except (ValueError, RecursionError):
        return text
    return text if members is None else "".join(f"{key} | {cells(value)}\n" for key, value in members)
