"""Answer keys that a language model doubted while it drafted a skill list."""

from kcdash.store import settings
from kcdash.store.database import Store

_SETTING = "doubted_keys"


def by_item(store: Store) -> dict[int, str]:
    """The model's reason for each item whose key it doubts."""
    reasons = settings.load(store, _SETTING, {})
    return {
        item: reasons[question]
        for item, question in store.rows("SELECT item, question FROM links")
        if question in reasons
    }
