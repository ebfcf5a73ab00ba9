"""What a course holds after its sources, taken oldest first. Nothing here reads the store."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from kcdash.domain.kc_model import KCModel
from kcdash.domain.source import ImportedModel, Names, Source
from kcdash.domain.step import Step


@dataclass
class Holdings:
    log: int | None = None  # the responses in use
    logged: dict[int, Step] = field(default_factory=dict)
    listed: dict[int, Step] = field(default_factory=dict)
    step_ids: dict[int, list[str]] = field(default_factory=dict)
    imported: dict[str, ImportedModel] = field(default_factory=dict)
    # For each model, the items that the course had when a file last brought it.
    _items_then: dict[str, set[int]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, sources: Iterable[Source]) -> "Holdings":
        holdings = cls()
        for source in sources:
            holdings.add_items(source)
            holdings.add_models(source)
        return holdings

    @property
    def items(self) -> set[int]:
        return self.logged.keys() | self.listed.keys()

    def steps(self) -> dict[int, Step]:
        """Each item's names. Those of the responses come before those of a KC export."""
        steps = self.listed | self.logged
        for item in self.listed.keys() & self.logged.keys():
            logged, listed = self.logged[item], self.listed[item]
            if logged.key == listed.key or not logged.hierarchy:
                steps[item] = _renamed(logged, listed)
        return dict(sorted(steps.items()))

    def models(self) -> dict[str, KCModel]:
        """The imported models. A label stays when its item leaves, until the model is imported again."""
        models = {}
        for name, imported in self.imported.items():
            wanted = self.items | self._items_then[name]
            labels = {item: kcs for item, kcs in imported.labels.items() if kcs and item in wanted}
            model = KCModel.from_labels(name, labels or imported.labels)
            kcs = {
                kc_id: replace(kc, description=imported.descriptions.get(kc.name, ""))
                for kc_id, kc in model.kcs.items()
            }
            models[name] = replace(model, kcs=kcs)
        return models

    def add_items(self, source: Source) -> None:
        """Responses replace earlier ones. KC exports add up, unless they share no step."""
        if source.log is not None:
            self.log = source.log
            self.logged = _updated(self.logged, source.logged)
            self.imported = {name: replace(model, logged=None) for name, model in self.imported.items()}
            if self.listed.keys().isdisjoint(self.logged):
                self.listed = {}
        if source.listed:
            self._add_listed(source)
        self.step_ids = source.spare_step_ids | self.step_ids | source.step_ids

    def add_models(self, source: Source) -> None:
        """A column updates the model of its name on the file's items."""
        for name, model in self.imported.items():
            inherited = {
                new: model.labels[old] for new, old in source.forebears.items() if old in model.labels
            }
            if inherited:
                self.imported[name] = replace(model, labels=inherited | model.labels)
        for column in source.models:
            earlier = self.imported.get(column.name, ImportedModel(column.name, {}))
            changed = _changes(earlier.labels, column.labels)
            still_logged = earlier.logged if self.logged.keys().isdisjoint(changed) else None
            self.imported[column.name] = ImportedModel(
                column.name,
                earlier.labels | changed,
                earlier.descriptions | column.descriptions,
                column.logged or still_logged,
            )
            self._items_then[column.name] = self.items or set(self.imported[column.name].labels)

    def _add_listed(self, source: Source) -> None:
        if self.logged and self.logged.keys().isdisjoint(source.listed):
            if not source.replaces:
                return
            self.log, self.logged = None, {}
            self.imported = {name: replace(model, logged=None) for name, model in self.imported.items()}
        if self.listed.keys().isdisjoint(source.listed):
            self.listed = {}
        self.listed = self.listed | _updated(self.listed, source.listed)


def _changes(earlier: Mapping[int, Names], later: Mapping[int, Names]) -> dict[int, Names]:
    """The order of an item's KCs in a file means nothing."""
    return {item: kcs for item, kcs in later.items() if set(kcs) != set(earlier.get(item, ()))}


def _updated(earlier: Mapping[int, Step], later: Mapping[int, Step]) -> dict[int, Step]:
    return {item: _renamed(earlier.get(item), step) for item, step in later.items()}


def _renamed(earlier: Step | None, later: Step) -> Step:
    """A new spelling of the same place changes nothing, and nor does a file that names no place."""
    if earlier is None or (later.hierarchy and later.key != earlier.key):
        return later
    return earlier._replace(levels=earlier.levels or later.levels)
