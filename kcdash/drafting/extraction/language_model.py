"""Raw KCs from a language model. Each reply is stored at once and never bought again."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice

from kcdash.content.content import Content
from kcdash.content.pictures import Pictures
from kcdash.domain.question import Question, RawKC
from kcdash.drafting.extraction.prompts import Prompt, pictures, question_request
from kcdash.errors import KcdashError
from kcdash.llm.endpoint import Endpoint, Usage
from kcdash.llm.requests import CUT_OFF, Reply, Request, estimate
from kcdash.progress import Progress, portion, silent
from kcdash.store import questions, raw_kcs, replies, settings
from kcdash.store.database import Store
from kcdash.words import count

TRIAL_SIZE = 5
QUEUE_SHARE = 0.8  # of an account's limit on queued tokens, since ours are only estimated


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


@dataclass(frozen=True)
class LanguageModel:
    """The paper's extraction: a request for each question, or for those whose ids are in `only`."""

    store: Store
    endpoint: Endpoint
    prompt: Prompt
    unmatched: bool = False
    only: Collection[str] | None = None

    def including_unmatched(self) -> "LanguageModel":
        """The same model, which also asks about the questions that match no item."""
        return replace(self, unmatched=True)

    def plan(self) -> Plan:
        """What the next run would send. Paid failures are tried again only once all else has been tried."""
        every, matched = self._requests(), set(questions.links(self.store).values())
        requests = {name: request for name, request in every.items() if self.unmatched or name in matched}
        distinct = {request.key: request for request in requests.values()}
        known, stored = questions.load(self.store), replies.load(self.store)
        first: dict[str, Question] = {}
        for question, request in requests.items():
            first.setdefault(request.key, known[question])
        batched = {key for batch in replies.batches(self.store) for key in batch.requests} & distinct.keys()
        due = [
            replace(request, was_cut_off=stored[key].failure == CUT_OFF) if key in stored else request
            for key, request in distinct.items()
            if key not in batched and (key not in stored or stored[key].failure)
        ]
        if untried := [request for request in due if request.key not in stored]:
            due = untried + [r for r in due if r.key in stored and not stored[r.key].usage.input_tokens]
        ended = {key: stored[key] for key in distinct if key in stored and key not in batched}
        left_out = {request.key for request in every.values()} - distinct.keys() - stored.keys()
        batch_tokens = settings.load(self.store, self._batch_tokens_setting, None)
        return Plan(self.endpoint, first, ended, len(batched), due, len(left_out), batch_tokens)

    def try_five(self, progress: Progress = silent) -> None:
        """Ask about the plan's trial questions. The course's raw KCs stay as they are."""
        progress = transcribe_first(self.store, progress, pictures=False)
        plan = self.plan()
        trial = plan.trial
        self._ask([request for request in plan.to_send if request.key in trial], progress)

    def run(self, progress: Progress = silent) -> None:
        """Ask about every question still unanswered, and put the answers in use even if it stops early."""
        # The text in pictures is not sent, but it groups the answers.
        progress = transcribe_first(self.store, progress)
        plan = self.plan()
        try:
            self._ask(plan.to_send, progress)
            if plan.goes_in_parts:
                settings.save(self.store, self._batch_tokens_setting, None)
        finally:
            self.use_answers()

    def run_if_able(self, progress: Progress = silent) -> None:
        """`run`, unless the model fails on a first question with a picture, as one without vision does."""
        first = [request for request in self.plan().to_send if request.images][:1]
        self._ask(first, portion(progress, 0, 0))
        if not any(replies.load(self.store)[request.key].failure for request in first):
            self.run(progress)

    def send_batch(self, progress: Progress = silent) -> None:
        """Send the plan's next batch at half price. `collect_batches` fetches the answers later."""
        from kcdash.llm import batches
        from kcdash.llm.client import Client

        self.collect_batches(portion(progress, 0, 0))
        progress = transcribe_first(self.store, progress)
        plan, endpoint, sent = self.plan(), self.endpoint, 0
        with Client(endpoint) as client:
            for keys, file in batches.split(plan.next_batch, endpoint):
                client.report(progress, sent / len(plan.next_batch), "Uploading the batch")
                file_id = batches.upload(client, file)
                # Noted before it starts, so that any later process can collect it, even after a crash.
                batch = replies.SentBatch(file_id, None, endpoint.base_url, endpoint.model, self.prompt, keys)
                replies.save_batch(self.store, batch)
                replies.save_batch(self.store, batch._replace(batch_id=batches.start(client, file_id)))
                sent += len(keys)
        # The limit is forgotten with the last part, as an account's queue empties and its limit grows.
        if plan.goes_in_parts and len(plan.next_batch) == len(plan.to_send):
            settings.save(self.store, self._batch_tokens_setting, None)
        self.use_answers()

    def collect_batches(self, progress: Progress = silent, *, cancel: bool = False) -> tuple[int, int]:
        """Use the answers of this endpoint's ended batches. Returns how many of how many others are done."""
        from kcdash.llm import batches
        from kcdash.llm.client import Client

        done = total = 0
        for sent in replies.batches(self.store):
            if sent.base_url != self.endpoint.base_url:
                continue
            asked = LanguageModel(self.store, replace(self.endpoint, model=sent.model), Prompt(*sent.prompt))
            with Client(asked.endpoint) as client:
                client.report(progress, 0, "Checking the batch")
                outcome = batches.check(client, sent.file_id, sent.batch_id, sent.requests, cancel=cancel)
            if isinstance(outcome, int):
                done, total = done + outcome, total + len(sent.requests)
            elif isinstance(outcome, batches.QueueFull):
                replies.close_batch(self.store, sent)
                asked._shrink_batches(sent.requests, outcome.limit)
            else:
                with self.store.write():
                    replies.close_batch(self.store, sent, outcome)
                    asked.use_answers()
        return done, total

    def use_answers(self) -> None:
        recipe = {"extractor": "openai", "model": self.endpoint.model, "prompt": self.prompt.instructions}
        raw_kcs.save(self.store, recipe, self.unused(), questions.load(self.store))

    def unused(self) -> dict[str, tuple[RawKC, ...]]:
        """Stored answers that are not the course's raw KCs yet, by question id."""
        stored, in_use = replies.load(self.store), raw_kcs.load(self.store)
        answers = {
            question: tuple(RawKC(question, *kc) for kc in dict.fromkeys(stored[request.key].kcs))
            for question, request in self._requests().items()
            if request.key in stored
        }
        return {question: kcs for question, kcs in answers.items() if kcs and kcs != in_use.get(question)}

    @property
    def _batch_tokens_setting(self) -> str:
        return f"batch tokens of {self.endpoint.model} at {self.endpoint.base_url}"

    def _shrink_batches(self, turned_away: Sequence[str], limit: float) -> None:
        """To half at most, since a batch under the limit also fails when others fill the queue."""
        if len(turned_away) == 1:
            settings.save(self.store, self._batch_tokens_setting, None)
            raise KcdashError(
                f"Your account's queue at {self.endpoint.host} has no room for even one question. "
                "Send the batch again when its other batches have ended, or extract without a batch."
            )
        tokens = {request.key: request.input_tokens for request in self._requests().values()}
        if sent := sum(tokens.get(key, 0) for key in turned_away):
            most = math.ceil(min(QUEUE_SHARE * limit, sent / 2))
            settings.save(self.store, self._batch_tokens_setting, most)

    def _requests(self) -> dict[str, Request]:
        media = partial(questions.media, self.store)
        return {
            name: question_request(question, self.prompt, self.endpoint, media)
            for name, question in questions.load(self.store).items()
            if self.only is None or name in self.only
        }

    def _ask(self, requests: Sequence[Request], progress: Progress) -> None:
        if requests:
            from kcdash.llm.chat import ask_all

            ask_all(self.endpoint, requests, partial(replies.save, self.store), progress)


def transcribe_first(store: Store, progress: Progress, *, pictures: bool = True) -> Progress:
    """Turn recordings and pictures into text, as they are part of a question. Returns the progress left."""
    if not questions.load(store):
        raise KcdashError(
            "The course has no questions yet. Import its problem content or a question table, or start from "
            "problem and step names with kcdash use-names."
        )
    if Content(store).untranscribed():
        Content(store).transcribe(progress=portion(progress, 0, 0.5))
        progress = portion(progress, 0.5, 1)
    if pictures and Pictures(store).unread():
        Pictures(store).read(portion(progress, 0, 0.7))
        progress = portion(progress, 0.7, 1)
    return progress
