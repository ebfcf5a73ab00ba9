"""Paid replies, and the batches whose replies are still to come."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from kcdash.llm.endpoint import Usage
from kcdash.llm.requests import Reply
from kcdash.store.cache import cached
from kcdash.store.database import Store


class SentBatch(NamedTuple):
    file_id: str
    batch_id: str | None  # None between the upload and the server's confirmation
    base_url: str
    model: str
    prompt: Sequence[str]
    requests: Sequence[str]


@cached
def load(store: Store) -> dict[str, Reply]:
    """The last reply to each request."""
    rows = store.rows("SELECT * FROM replies ORDER BY rowid")
    return {
        key: Reply(key, [tuple(kc) for kc in json.loads(kcs)], failure, Usage(*usage), text)
        for key, kcs, failure, *usage, text in rows
    }


def save(store: Store, replies: Sequence[Reply]) -> None:
    if not replies:
        return
    rows = [
        (reply.request, json.dumps(reply.kcs), reply.failure, *reply.usage, reply.text) for reply in replies
    ]
    with store.write() as db:
        db.insert("replies", rows)


def usage(store: Store) -> Usage:
    """All that servers have reported for this course. The cost is unknown if any part of it is."""
    sent, received, dollars, unpriced = store.rows(
        "SELECT sum(input_tokens), sum(output_tokens), sum(dollars), count(*) - count(dollars) FROM replies"
    )[0]
    return Usage(sent or 0, received or 0, None if unpriced else dollars or 0)


def batches(store: Store) -> list[SentBatch]:
    return [SentBatch(*json.loads(document)) for (document,) in store.rows("SELECT document FROM batches")]


def save_batch(store: Store, batch: SentBatch) -> None:
    with store.write() as db:
        db.execute("INSERT OR REPLACE INTO batches VALUES (?, ?)", [batch.file_id, json.dumps(batch)])


def close_batch(store: Store, batch: SentBatch, replies: Sequence[Reply] = ()) -> None:
    with store.write() as db:
        save(store, replies)
        db.execute("DELETE FROM batches WHERE file_id = ?", [batch.file_id])
