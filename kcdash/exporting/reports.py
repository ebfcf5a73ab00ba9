"""What an export tells the user: its summary and notes, or why there is no file."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.importing.formats.datashop import safe_names
from kcdash.words import count


class Unavailable(KcdashError):
    """The course lacks something that this kind of file needs."""


@dataclass(frozen=True)
class ExportReport:
    summary: str
    notes: list[str]


def coverage(model: KCModel, written: Collection[int], noun: str = "step") -> str:
    """`written` are the items that the file holds."""
    return f"{sum(item in model.tags for item in written):,} of {count(len(written), noun)} tagged."


def naming_notes(model: KCModel) -> list[str]:
    name = safe_names.model_name(model.name)
    renamed = f"The file calls the model {name}, since DataShop allows only 50 plain letters and digits."
    return ([] if name == model.name else [renamed]) + kc_name_notes(model)


def kc_name_notes(model: KCModel) -> list[str]:
    changed = [name for kc, name in safe_names.kc_names(model).items() if name != model.kcs[kc].name]
    number = count(len(changed), "KC name")
    return [f"Took ~~, emoji or line breaks out of {number}, such as {name}." for name in changed[:1]]


def check(faults: Iterator[str]) -> None:
    if fault := next(faults, None):
        raise KcdashError(f"No file was written, because DataShop would reject it: {fault}.")
