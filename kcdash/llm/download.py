"""Finding a language model's files on this machine, or fetching them from the Hugging Face hub."""

import json
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from kcdash.errors import KcdashError
from kcdash.progress import Progress

# No pickled weights and no code, so a model can run nothing of its own.
FILES = ("*.json", "*.jinja", "*.safetensors")


def find_folder(model: str) -> Path | None:
    """The folder that holds all of a model, given as a folder or by its name on the hub. Uses no network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if (folder := Path(model).expanduser()).is_dir():
        return folder
    try:
        config = try_to_load_from_cache(model, "config.json")
    except HFValidationError:
        raise KcdashError(f"{model} is neither a folder nor the name of a model on Hugging Face.") from None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    index = folder / "model.safetensors.index.json"
    weights = (
        json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    )
    return folder if all((folder / name).exists() for name in {*weights, "tokenizer.json"}) else None


def download(model: str, progress: Progress) -> Path:
    """Fetch the model's files, the weights last, so that `find_folder` never takes a part for the whole."""
    from httpx2 import HTTPError
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.hf_api import RepoFile
    from huggingface_hub.utils.tqdm import tqdm

    finished = total = 0

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})
            self.received = options.get("initial", 0)  # the hub turns tqdm's own count off with its bars

        def update(self, n: float | None = 1) -> None:
            self.received += n or 0
            done = finished + self.received
            progress(done / total, f"Downloading the model: {done / 1e9:.1f} of {total / 1e9:.1f} GB")

    progress(0, "Downloading the model")
    try:
        listed = [file for file in HfApi().list_repo_tree(model) if isinstance(file, RepoFile)]
        files = [file for file in listed if any(fnmatch(file.path, pattern) for pattern in FILES)]
        total = sum(file.size for file in files)
        for file in sorted(files, key=lambda file: file.path.endswith(".safetensors")):
            hf_hub_download(model, file.path, tqdm_class=Reporter)
            finished += file.size
    except (HTTPError, OfflineModeIsEnabled, FileNotFoundError) as error:
        raise KcdashError(
            f"The language model {model} is not on this computer and could not be downloaded. "
            "Check its name and the internet connection, or choose a folder that holds the model."
        ) from error
    if (folder := find_folder(model)) is None:
        raise KcdashError(f"{model} is not a language model with safetensors weights and a tokenizer.json.")
    return folder
