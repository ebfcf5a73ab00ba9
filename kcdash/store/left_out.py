"""The items whose responses the instructor has left out of scores and mastery.

They are kept by id, which an item has for good, so the choice outlasts any import or removal of a file.
Nothing here may import NumPy or pandas, since `kcdash info` uses it.
"""

from collections.abc import Collection

from kcdash.store import settings
from kcdash.store.database import Store

_SETTING = "left_out_items"


def load(store: Store) -> list[int]:
    """Ascending, with those that the course does not have at present."""
    return settings.load(store, _SETTING, [])


def save(store: Store, items: Collection[int]) -> None:
    if sorted(items) != load(store):
        settings.save(store, _SETTING, sorted(items))
