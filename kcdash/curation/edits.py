"""The edits that can be made to a KC model, as plain values. `apply.py` carries them out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rename:
    kc: int
    name: str


@dataclass(frozen=True)
class Describe:
    kc: int
    description: str


@dataclass(frozen=True)
class SetTopic:
    """A KC is filed under one of the model's topics, or under none."""

    kc: int
    topic: int | None


@dataclass(frozen=True)
class Approve:
    kc: int
    approved: bool = True


@dataclass(frozen=True)
class Merge:
    """The first KC takes in the others."""

    kcs: tuple[int, ...]
    name: str | None = None


@dataclass(frozen=True)
class Split:
    """Some of a KC's items leave for a new KC."""

    kc: int
    items: tuple[int, ...]
    name: str


@dataclass(frozen=True)
class Delete:
    kc: int


@dataclass(frozen=True)
class Create:
    name: str
    description: str = ""
    items: tuple[int, ...] = ()


@dataclass(frozen=True)
class Tag:
    items: tuple[int, ...]
    kc: int


@dataclass(frozen=True)
class Untag:
    items: tuple[int, ...]
    kc: int


@dataclass(frozen=True)
class MoveItems:
    """Items swap the KC `source`, or all their KCs, for `target`: a KC's id or a new KC's name."""

    items: tuple[int, ...]
    target: int | str
    source: int | None = None


@dataclass(frozen=True)
class SetMainKC:
    """Items swap their main KC for `target`, a KC's id or a new KC's name, and keep their other KCs."""

    items: tuple[int, ...]
    target: int | str


@dataclass(frozen=True)
class MoveRawKCs:
    """Raw KCs join `target`, a KC's id or a new KC's name, and their items follow."""

    raw_kcs: tuple[int, ...]
    target: int | str


Edit = (
    Rename
    | Describe
    | SetTopic
    | Approve
    | Merge
    | Split
    | Delete
    | Create
    | Tag
    | Untag
    | MoveItems
    | SetMainKC
    | MoveRawKCs
)
