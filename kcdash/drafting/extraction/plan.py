"""What a run of a language model would send, and what earlier runs have brought."""

from dataclasses import dataclass
from itertools import accumulate, islice

from kcdash.domain.question import Question
from kcdash.drafting.extraction.prompts import pictures
from kcdash.llm.endpoint import Endpoint, Usage
from kcdash.llm.requests import Reply, Request, estimate
from kcdash.words import count

TRIAL_SIZE = 5


@dataclass(frozen=True)
class Plan:
    """Where extraction stands, with one question standing for all that have the same content."""

    endpoint: Endpoint
    questions: dict[str, Question]  # by request key
    replies: dict[str, Reply]
    in_batches: int
    to_send: list[Request]
    unmatched: int  # questions that are not sent, because they match no item
    batch_tokens: int | None = None  # the most for one batch, once a larger one has been turned away

    @property
    def answered(self) -> int:
        return sum(not reply.failure for reply in self.replies.values())

    @property
    def failures(self) -> dict[str, str]:
        """The reason, by question id."""
        return {self.questions[key].id: reply.failure for key, reply in self.replies.items() if reply.failure}

    @property
    def only_retries(self) -> bool:
        return bool(self.to_send) and all(request.key in self.replies for request in self.to_send)

    @property
    def next_batch(self) -> list[Request]:
        """All that is left to send, or the next part of it if the account's queue cannot take it all."""
        if self.batch_tokens is None:
            return self.to_send
        if self.in_batches:
            return []
        totals = accumulate(request.input_tokens for request in self.to_send)
        return self.to_send[: max(1, sum(total <= self.batch_tokens for total in totals))]

    @property
    def goes_in_parts(self) -> bool:
        return self.batch_tokens is not None and bool(self.to_send)

    @property
    def parts_sentence(self) -> str:
        return (
            f"The batch was too large for your account's queue at {self.endpoint.host}, which turned it away "
            f"at no cost. It now goes in parts, one after another, with "
            f"{count(len(self.to_send), 'question')} still to send."
        )

    @property
    def trial(self) -> list[str]:
        """The keys of five questions from across the course, one with a picture if there is any."""
        keys = list(self.questions)
        spread = [keys[len(keys) * place // TRIAL_SIZE] for place in range(TRIAL_SIZE) if keys]
        pictured = (key for key in keys if pictures(self.questions[key]))
        return list(dict.fromkeys([*islice(pictured, 1), *spread]))[:TRIAL_SIZE]

    @property
    def trial_is_due(self) -> bool:
        return len(self.to_send) > TRIAL_SIZE and not self.in_batches and len(self.tried) < len(self.trial)

    @property
    def tried(self) -> list[tuple[Question, Reply]]:
        return [(self.questions[key], self.replies[key]) for key in self.trial if key in self.replies]

    def sentence(self, *, batch: bool = False) -> str:
        """What will be sent, to whom, and at what cost."""
        left_out = (
            f" Not sent, for lack of an item: {count(self.unmatched, 'question')}." if self.unmatched else ""
        )
        sending = self.next_batch if batch else self.to_send
        if not sending:
            return f"There is nothing left to send.{left_out}"
        where, images = self.endpoint.destination, sum(request.images for request in sending)
        return (
            f"{count(len(sending), 'question')} with {count(images, 'picture')} will be sent to "
            f"{self.endpoint.model} at {where}, and nothing about students. "
            f"Estimate: {self.estimate(batch=batch)}.{left_out}"
        )

    def estimate(self, *, batch: bool = False) -> Usage:
        return estimate(self.next_batch if batch else self.to_send, self.endpoint, batch=batch)
