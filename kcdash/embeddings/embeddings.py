"""Texts as unit vectors, each computed once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from kcdash import preferences
from kcdash.content.texts import languages
from kcdash.digest import digest
from kcdash.embeddings import local_encoder
from kcdash.embeddings.local_encoder import DEFAULT_MODEL, MULTILINGUAL_MODEL, prefix_for
from kcdash.errors import KcdashError
from kcdash.language import ENGLISH
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import Reply
from kcdash.progress import Progress, portion, silent
from kcdash.store import embeddings, replies, settings, tracking
from kcdash.store.cache import by_value
from kcdash.store.database import Store

MOSTLY_ENGLISH = 0.8  # the share of a course's prose from which the English model serves
AT = " at "  # between the model and the address, in the name of an endpoint's model
# With each text counted 20 longer, a chunk is also within the API's 300,000 tokens.
CHARACTERS_A_CHUNK = 30_000
CHARACTERS_A_QUICK_CHUNK = 120_000  # or opening the course to save each would take a tenth of the time

_endpoints: dict[tuple[Path, str], Endpoint] = {}  # in memory only, since they hold keys


class Embeddings:
    """The course's choice of embedding model."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def model(self) -> str:
        """The one that was chosen, or else the automatic one."""
        return settings.load(self.store, "embedding_model", None) or self.automatic_model

    @property
    def identity(self) -> tuple[str, str]:
        """The model and its edition, on which every result of its vectors depends."""
        return self.model, _watched_edition(self.store, self.model)

    @property
    def automatic_model(self) -> str:
        """A small local model that knows the language of the questions."""
        in_english = languages(self.store).get(ENGLISH, 0) >= MOSTLY_ENGLISH
        return DEFAULT_MODEL if in_english else MULTILINGUAL_MODEL

    @property
    def approved(self) -> bool:
        """Whether the model was chosen here. A course from elsewhere must not start calls by itself."""
        return self.model in (DEFAULT_MODEL, MULTILINGUAL_MODEL, preferences.load(_approval(self.store)))

    def choose(self, choice: str | Endpoint, progress: Progress = silent) -> None:
        """Use a sentence-transformers name or folder, or an endpoint's model, once it has proved to work."""
        if isinstance(choice, Endpoint):
            model = f"{choice.model}{AT}{choice.base_url}"
            _endpoints[self.store.path, model] = choice
        elif not choice.strip():
            raise KcdashError("Give the name or the folder of an embedding model.")
        else:
            folder = Path(choice.strip()).expanduser()
            model = str(folder.resolve()) if folder.is_dir() else choice.strip()
        progress(0, "Trying the embedding model")
        with _encoder(self.store, model) as encode:
            encode(["knowledge component"], progress)
        preferences.save(_approval(self.store), model)
        settings.save(self.store, "embedding_model", model)


@by_value
def _watched_edition(store: Store, model: str) -> str:
    return _edition(model)


def _edition(model: str) -> str:
    """What tells a folder's model from another that is put in its place. Empty for a model with a name."""
    if not Path(model).is_absolute():
        return ""
    files = [(path.name, path.stat()) for path in sorted(Path(model).rglob("*")) if path.is_file()]
    return digest([(name, facts.st_size, facts.st_mtime_ns) for name, facts in files])


def is_paid(model: str) -> bool:
    return f"{AT}http" in model


def embed(
    store: Store, texts: Sequence[str], *, model: str | None = None, progress: Progress = silent
) -> np.ndarray:
    """One float32 row of unit length for each text. No model is loaded when all are stored."""
    if not len(texts):
        return np.empty((0, 0), np.float32)
    model = model or Embeddings(store).model
    distinct = list(dict.fromkeys(texts))
    stored_name = _stored_name(model) + _edition(model)
    vectors = embeddings.load(store, stored_name, distinct)
    # Texts of like length go together, which spares the model most of its padding.
    missing = sorted((text for text in distinct if text not in vectors), key=len)
    if missing:
        with tracking.recording():  # this decides whether the model may run, and not what it gives
            refused = model == Embeddings(store).model and not Embeddings(store).approved
        if refused:
            raise KcdashError(
                f"The embedding model {model} was not chosen for this course on this computer. "
                "Confirm or change it on the KCs page, under More ways to draft, "
                "or with kcdash embeddings."
            )
        size = CHARACTERS_A_QUICK_CHUNK if model in local_encoder.QUANTIZED else CHARACTERS_A_CHUNK
        chunk_of = np.cumsum([len(text) + 20 for text in missing]) // size
        with _encoder(store, model) as encode:
            for number in np.unique(chunk_of):
                activity = "Computing embeddings" if number else "Starting the embedding model"
                start, end = (float(place / (chunk_of[-1] + 1)) for place in (number, number + 1))
                progress(start, activity)
                chunk = [missing[index] for index in np.flatnonzero(chunk_of == number)]
                found = np.asarray(encode(chunk, portion(progress, start, end)), np.float32)
                found /= np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-12)
                embeddings.save(store, stored_name, chunk, found)
                vectors.update(zip(chunk, found, strict=True))
    return np.stack([vectors[text] for text in texts])


def _stored_name(model: str) -> str:
    """The model with how it is run, so that vectors computed in another way are never mixed with its own."""
    if model in local_encoder.QUANTIZED:
        return f"{model} in int8"
    prefix = prefix_for(model.rpartition(AT)[0] if is_paid(model) else model)
    return f"{model} after {prefix!r}" if prefix else model


@contextmanager
def _encoder(store: Store, model: str) -> Iterator[Callable[[Sequence[str], Progress], np.ndarray]]:
    if not is_paid(model):
        yield lambda texts, _: local_encoder.encode(model, texts, _edition(model))
        return
    from kcdash.embeddings import api_encoder
    from kcdash.llm.client import Client

    name, _, base_url = model.rpartition(AT)
    with Client(_endpoints.get((store.path, model)) or Endpoint(base_url, name)) as client:

        def encode(texts: Sequence[str], progress: Progress) -> np.ndarray:
            vectors, usage = api_encoder.encode(client, texts, progress)
            replies.save(store, [Reply(digest(model, texts), usage=usage)])
            return vectors

        yield encode


def _approval(store: Store) -> str:
    return f"embedding model of {store.path}"
