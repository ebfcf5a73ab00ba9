"""Answer keys that a language model doubted while it tagged the questions."""

from collections.abc import Mapping

from kcdash.store import questions, settings
from kcdash.store.database import Store

_SETTING = "doubted_keys"  # reasons by a question's digest, so a doubt lapses when its key is corrected


def save(store: Store, reasons: Mapping[str, str]) -> None:
    """Set the reason for each question id. An empty one withdraws an earlier doubt."""
    known, before = questions.load(store), settings.load(store, _SETTING, {})
    merged = before | {known[question].digest: reason for question, reason in reasons.items()}
    if (after := {content: reason for content, reason in merged.items() if reason}) != before:
        settings.save(store, _SETTING, after)


def by_item(store: Store) -> dict[int, str]:
    """The model's reason for each item whose key it doubts."""
    reasons, known = settings.load(store, _SETTING, {}), questions.load(store)
    return {
        item: reasons[known[question].digest]
        for item, question in questions.links(store).items()
        if reasons and known[question].digest in reasons
    }
