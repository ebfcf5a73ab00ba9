"""A language model at an endpoint chooses among each unchecked question's likeliest KCs."""

from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from kcdash.curation.studio import Studio
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.extraction.prompts import REPLY_FORMAT
from kcdash.drafting.objectives.proposing import Proposing
from kcdash.errors import KcdashError
from kcdash.importing.files.dialect import header_key
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import Reply, Request, estimate
from kcdash.progress import Progress, silent
from kcdash.store import questions, replies, settings
from kcdash.words import count, shorten

CANDIDATES = 15
LONGEST_QUESTION, LONGEST_DESCRIPTION = 4000, 200  # characters
NONE = "None of these"
INSTRUCTIONS = (
    "You will be shown a question from a course, and some of the course's learning objectives. Choose the "
    "one objective that a student most needs in order to answer the question. Give it as the only knowledge "
    f'component, with its name copied exactly and a short reason as its description. Name it "{NONE}" if '
    f"no objective fits.\n\n{REPLY_FORMAT}"
)


class _Ballot(NamedTuple):
    request: Request
    candidates: dict[str, int]  # KC ids, by name

    def choice(self, reply: Reply | None) -> list[int | None]:
        """The KC that the reply names, or None for none of them. Empty if it names nothing on the ballot."""
        options: dict[str, int | None] = {NONE: None, **self.candidates}
        named = reply.kcs[0][0] if reply and reply.kcs else ""
        if named in options:
            return [options[named]]
        alike = [kc for name, kc in options.items() if named and header_key(name) == header_key(named)]
        return alike if len(alike) == 1 else []


class Choosing:
    """Its choices are still proposals: they stay unchecked, and a person's answers outweigh them."""

    def __init__(self, now: Proposing, endpoint: Endpoint) -> None:
        self._now, self._store, self.endpoint = now, now.store, endpoint

    @property
    def questions(self) -> list[str]:
        """The ids of the unchecked questions that this language model has not chosen for."""
        return list(self._ballots)

    def to_send(self) -> list[Request]:
        """The requests that have no usable reply yet."""
        stored = replies.load(self._store)
        due = (one.request for one in self._ballots.values() if not one.choice(stored.get(one.request.key)))
        return list({request.key: request for request in due}.values())

    def sentence(self) -> str:
        """What will be sent, to whom, and at what cost."""
        if not (requests := self.to_send()):
            return f"{self.endpoint.model} has replied for every unchecked question, so nothing will be sent."
        where = self.endpoint.destination
        return (
            f"The text of {count(len(requests), 'question')} will be sent to {self.endpoint.model} at "
            f"{where}, each with up to {CANDIDATES} objectives, and nothing about students. "
            f"Estimate: {estimate(requests, self.endpoint)}."
        )

    def run(self, progress: Progress = silent) -> KCModel:
        """Ask what is not stored, then renew the proposals as one edit. Answers given meanwhile stay."""
        from kcdash.llm.chat import ask_all

        if requests := self.to_send():
            ask_all(self.endpoint, requests, partial(replies.save, self._store), progress)
        stored = replies.load(self._store)
        new = {
            question: kc
            for question, ballot in self._ballots.items()
            for kc in ballot.choice(stored.get(ballot.request.key))
        }
        studio = Studio(self._store, self._now.model.name)
        if not new and requests:
            reason = stored[requests[0].key].failure or "Its replies name none of the objectives."
            raise KcdashError(f"{self.endpoint.model} chose nothing. {reason}")
        if not new:
            return studio.model
        choices = self._earlier | new
        settings.save(self._store, key := f"endpoint_choices {digest(sorted(choices.items()))}", choices)
        chosen = replace(studio.model, choices=key, chosen_by=self.endpoint.model)
        tagged = Proposing(self._store, chosen).tagged()
        return studio.adopt(tagged, f"{self.endpoint.model} chose KCs for {count(len(new), 'question')}")

    @cached_property
    def _earlier(self) -> dict[str, int | None]:
        model = self._now.model
        return settings.load(self._store, model.choices, {}) if model.chosen_by == self.endpoint.model else {}

    @cached_property
    def _ballots(self) -> dict[str, _Ballot]:
        """By question id."""
        now, ids = self._now, list(questions.load(self._store))
        if not len(now.rows):
            return {}
        return {
            ids[row]: self._ballot(now.corpus.texts[row], [now.kcs[column] for column in columns])
            for row, columns in zip(now.rows.tolist(), now.proposals.choices(CANDIDATES), strict=True)
            if ids[row] not in self._earlier
        }

    def _ballot(self, question: str, kcs: list[int]) -> _Ballot:
        # By name, so that the order neither sways the choice nor changes the request's key.
        candidates = dict(sorted((self._now.model.kcs[kc].name, kc) for kc in kcs))
        lines = []
        for name, kc in candidates.items():
            description = shorten(self._now.model.kcs[kc].description, LONGEST_DESCRIPTION)
            lines.append(f"- {name}\n  {description}" if description else f"- {name}")
        text = "\n".join(["Question:", question[-LONGEST_QUESTION:], "", "Objectives:", *lines])
        key = digest(self.endpoint.base_url, self.endpoint.model, INSTRUCTIONS, text)
        request = Request(key, INSTRUCTIONS, lambda: [{"type": "text", "text": text}], len(text), most_kcs=1)
        return _Ballot(request, candidates)
