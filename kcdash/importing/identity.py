"""Which of a course's items a file's steps are. An item is its problem and step, wherever those now stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from kcdash.domain.step import Step
from kcdash.store.logs import Agreement

# Names such as Stu_12 or q7 recur in unrelated courses, so they count only when most of them do.
RUNNING_NUMBER = re.compile(r"\D{0,12}\d{1,5}")
MOST = 0.8
ENOUGH_RESPONSES = 10  # for two items' responses not to be equal by chance

Pair = tuple[int, int]  # a step's place in the file, and an item id
CompareResponses = Callable[[Sequence[Pair]], Mapping[Pair, Agreement]]


@dataclass
class KnownItems:
    steps: Mapping[int, Step]  # every item that the course has had
    former: Mapping[int, Sequence[Step]]  # their names before a unit was renamed
    current: Collection[int]


def identify(
    steps: Sequence[Step],
    known: KnownItems,
    movable: Collection[int],
    compare: CompareResponses | None = None,
) -> list[int | None]:
    """The item of each of a file's distinct steps, or None for a new one. No two steps get the same item.

    `movable` are the current items that may have changed their unit. Those that left the course always may.
    """
    pairing = _Pairing(steps, known, movable)
    pairs, doubtful = [], []
    for places, items in pairing.groups():
        fitting = pairing.fitting(places, items)
        pairs += fitting
        doubtful += [] if all(map(pairing.same_unit, fitting)) else fitting
    agreements = compare(doubtful) if compare and doubtful else {}
    # If the same students answered otherwise, the problem is asked again in another unit, and has not moved.
    pairs = [pair for pair in pairs if pairing.same_unit(pair) or not disagree(agreements.get(pair))]
    found: list[int | None] = [None] * len(steps)
    taken = set()
    for place, item in sorted(pairs, key=lambda pair: pairing.evidence(pair, agreements), reverse=True):
        if found[place] is None and item not in taken:
            found[place] = item
            taken.add(item)
    return found


def total(agreements: Collection[Agreement]) -> Agreement:
    """The agreement over several pairs."""
    return Agreement(sum(one.responses for one in agreements), sum(one.equal for one in agreements))


def disagree(agreement: Agreement | None) -> bool:
    """Whether the responses that two items share differ by more than a few corrected marks."""
    return agreement is not None and agreement.equal < MOST * agreement.responses


class _Pairing:
    """Steps and items of the same problem and step name, which differ at most in their units."""

    def __init__(self, steps: Sequence[Step], known: KnownItems, movable: Collection[int]) -> None:
        self._steps, self._known, self._movable = steps, known, movable
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._items: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._unit: list[str] = []  # of each step
        self._units: dict[int, list[str]] = {}  # of each item, the present one first
        for place, (unit, problem, name) in enumerate(step.key for step in steps):
            self._places[problem, name].append(place)
            self._unit.append(unit)
        for item, step in known.steps.items():
            unit, problem, name = step.key
            self._items[problem, name].append(item)
            self._units[item] = [unit, *(former.key[0] for former in known.former.get(item, ()))]
        self._sizes = Counter(self._unit)
        self._overlaps = Counter(
            (self._unit[place], old_unit)
            for places, items in self.groups()
            for old_unit in {unit for item in items for unit in self._units[item]}
            for place in places
        )

    def groups(self) -> list[tuple[list[int], list[int]]]:
        return [(places, self._items[name]) for name, places in self._places.items() if name in self._items]

    def fitting(self, places: Sequence[int], items: Sequence[int]) -> list[Pair]:
        """The pairs to choose from."""
        every = [(place, item) for place in places for item in items]
        unmoved = list(filter(self.same_unit, every))
        settled_places, settled_items = {place for place, _ in unmoved}, {item for _, item in unmoved}
        left = (pair for pair in every if pair[0] not in settled_places and pair[1] not in settled_items)
        if not any(map(self._may_have_moved, left)):
            return unmoved
        # One unit may have taken another's name, so even those that kept theirs are paired afresh.
        return [pair for pair in every if self.same_unit(pair) or self._may_have_moved(pair)]

    def same_unit(self, pair: Pair) -> bool:
        return self._unit[pair[0]] == self._units[pair[1]][0]

    def evidence(self, pair: Pair, agreements: Mapping[Pair, Agreement]) -> tuple[float, ...]:
        """What speaks for a pair, the strongest first."""
        place, item = pair
        responses, equal = agreements.get(pair, Agreement(0, 0))
        return (
            equal == responses >= ENOUGH_RESPONSES,
            self.same_unit(pair),
            self._steps[place][:3] == self._known.steps[item][:3],  # also in letter case
            self._unit[place] in self._units[item],
            equal == responses > 0,
            self._overlap(pair),
            len(set(self._unit[place].split()) & set(self._units[item][0].split())),
            item in self._known.current,
            -place,
            -item,
        )

    def _may_have_moved(self, pair: Pair) -> bool:
        place, item = pair
        if item in self._known.current:
            return item in self._movable
        return not RUNNING_NUMBER.fullmatch(self._steps[place].problem) or self._overlap(pair) >= MOST

    def _overlap(self, pair: Pair) -> float:
        """The share of the step's unit that is in the item's unit."""
        unit = self._unit[pair[0]]
        return max(self._overlaps[unit, old_unit] for old_unit in self._units[pair[1]]) / self._sizes[unit]
