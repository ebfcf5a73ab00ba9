"""Sending and checking batches, which are noted in the course so that any later process can collect them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kcdash.drafting.extraction.prompts import Prompt
from kcdash.errors import KcdashError
from kcdash.llm import batches
from kcdash.llm.client import Client
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import Reply, Request
from kcdash.llm.trouble import NotFound
from kcdash.progress import Progress
from kcdash.store import replies
from kcdash.store.database import Store
from kcdash.store.replies import SentBatch


class QueueFull(NamedTuple):
    """The whole batch was turned away, free of charge."""

    limit: float  # the tokens that the account may have queued


def submit(
    store: Store, endpoint: Endpoint, prompt: Prompt, requests: Sequence[Request], progress: Progress
) -> None:
    sent = 0
    with Client(endpoint) as client:
        for keys, file in batches.split(requests, endpoint):
            client.report(progress, sent / len(requests), "Uploading the batch")
            try:
                file_id = batches.upload(client, file)
            except NotFound:
                raise KcdashError(f"{endpoint.host} has no Batch API. Extract without a batch.") from None
            batch = SentBatch(file_id, None, endpoint.base_url, endpoint.model, prompt, keys)
            replies.save_batch(store, batch)
            replies.save_batch(store, batch._replace(batch_id=batches.start(client, file_id)))
            sent += len(keys)


def check(
    endpoint: Endpoint, sent: SentBatch, progress: Progress, *, cancel: bool
) -> list[Reply] | QueueFull | int:
    """An ended batch's replies, or the number of requests that a running one has done."""
    with Client(replace(endpoint, model=sent.model)) as client:
        client.report(progress, 0, "Checking the batch")
        try:
            batch = batches.find(client, sent.file_id, sent.batch_id)
            if batch and cancel and batch.status in ("validating", "in_progress"):
                batch = batches.cancel(client, batch.id)
            if batch and batch.status not in batches.ENDED:
                return batch.request_counts.completed if batch.request_counts else 0
            if batch and (limit := batches.queue_limit(batch)):
                return QueueFull(limit)
            return batches.replies(client, batch, sent.requests) if batch else []
        except NotFound:
            if cancel:
                return []
            raise KcdashError(
                f"{endpoint.host} does not show the batch to this key, or has deleted it. "
                "Use the key that sent it, or cancel the batch."
            ) from None
