"""Names as DataShop can take them. Its files have no quoting, so some text cannot be written as it is."""

import re
import unicodedata

from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.step import Levels, Step
from kcdash.importing.formats.datashop.rules import LONGEST, PLACEHOLDER
from kcdash.spreadsheet import looks_like_formula
from kcdash.words import unused

LONGEST_KC_NAME = 20_000  # letters of three bytes each, in a column of 65,535 bytes
_LINE_BREAKING = re.compile("[\x00-\x1f\x85\u2028\u2029]+")
_PAST_THREE_BYTES = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")


def plain_name(name: str, longest: int) -> str:
    """In the few characters that DataShop allows in the name of a model or a level."""
    bare = "".join(
        letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter)
    )
    return " ".join(re.sub(r"[^A-Za-z0-9_-]", " ", bare).split())[:longest].strip()


def model_name(name: str) -> str:
    plain = plain_name(name, LONGEST["Model"])
    return (
        plain
        if re.search(r"[A-Za-z0-9]", plain) and plain.casefold() != PLACEHOLDER.casefold()
        else "KC model"
    )


def kc_names(model: KCModel) -> dict[int, str]:
    """Each KC's name in a file: its own if that can be written, and never another KC's."""
    tidied = {kc_id: _tidy(kc.name) for kc_id, kc in model.kcs.items()}
    names = {kc_id: name for kc_id, name in tidied.items() if name == model.kcs[kc_id].name}
    taken = set(names.values())
    for kc_id in sorted(tidied.keys() - names.keys()):
        names[kc_id] = unused(tidied[kc_id], taken)
        taken.add(names[kc_id])
    return names


def exported_labels(model: KCModel) -> dict[int, tuple[str, ...]]:
    names = kc_names(model)
    return {item: tuple(names[kc] for kc in kcs) for item, kcs in model.tags.items()}


def fitted(name: str, longest: int) -> str:
    """A name that is too long ends in a hash of the whole, so that names stay apart."""
    return name if len(name) <= longest else f"{name[: longest - 11]}...{digest(name)[:8]}"


def uploaded(step: Step) -> tuple[Levels, str, str]:
    """The levels, problem name and step name that DataShop reads from a transaction file of kcdash's."""

    def read(name: str, role: str) -> str:
        return cell(fitted(name, LONGEST[role])).strip()

    step = step.uploadable()
    levels = [
        (plain_name(title, LONGEST["Level"]) or "Level", read(name, "Level")) for title, name in step.split()
    ]
    return levels, read(step.problem, "Problem Name"), read(step.step, "Step Name")


def cell(text: str) -> str:
    """DataShop trims a leading space, which stops Excel running a formula or joining rows at a quote."""
    line = _LINE_BREAKING.sub(" ", text).strip()
    return f" {line}" if looks_like_formula(line) or line.startswith('"') else line


def kc_list(names: tuple[str, ...]) -> str:
    """Spaces keep a name's own tilde apart from the separator."""
    return cell("~~".join(re.sub(r"~$", "~ ", re.sub(r"^~", " ~", name)) for name in names))


def _tidy(name: str) -> str:
    text = _PAST_THREE_BYTES.sub("", _LINE_BREAKING.sub(" ", name))
    return re.sub(r"~{2,}", "~", text)[:LONGEST_KC_NAME].strip() or "KC"
