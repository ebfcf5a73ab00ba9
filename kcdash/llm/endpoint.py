"""Where requests go, with which key, and what they cost."""

import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from kcdash.errors import KcdashError

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-6-luna"
DEFAULT_CONCURRENCY = 8
HIGHEST_CONCURRENCY = 64
DEFAULT_TIMEOUT = 120
LOCAL_TIMEOUT = 600  # a model on this computer is loaded first, and may have no GPU
RECHECK_SECONDS = 5
# A shorter key is a placeholder such as "ollama", and blanking it out would damage ordinary words.
SHORTEST_SECRET = 8


class Listing(NamedTuple):
    input_price: float  # US dollars for a million tokens, as listed in January 2027
    output_price: float
    always_reasons: bool = False


LISTINGS = {
    "gpt-6-luna": Listing(0.10, 0.50),
    "gpt-6.1-terra": Listing(1, 5),
    "gpt-6.2-sol": Listing(2, 10, always_reasons=True),
    "gpt-6.2-astra": Listing(8, 40, always_reasons=True),
    "text-embedding-3-small": Listing(0.02, 0),
    "text-embedding-3-large": Listing(0.13, 0),
}


@dataclass(frozen=True)
class Endpoint:
    """A model on an OpenAI-compatible server. By default, the server that the environment names."""

    base_url: str = field(default_factory=lambda: configured_url())
    model: str = DEFAULT_MODEL
    key: str = field(default="", repr=False)  # left empty, the environment's if it is for this address
    concurrency: int = DEFAULT_CONCURRENCY
    timeout: float = 0  # seconds for one reply; left at 0, the default for this address

    def __post_init__(self) -> None:
        object.__setattr__(self, "base_url", clean_url(self.base_url))
        object.__setattr__(self, "key", self.key.strip() or configured_key(self.base_url))
        default_timeout = LOCAL_TIMEOUT if self.on_this_machine else DEFAULT_TIMEOUT
        object.__setattr__(self, "timeout", self.timeout or default_timeout)
        if not re.fullmatch(r"[!-~]*", self.key):
            raise KcdashError("The API key holds a space or a character that no key has. Paste it again.")
        if not self.model.strip():
            raise KcdashError("Give the name of the model to use.")

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def on_this_machine(self) -> bool:
        return urlsplit(self.base_url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def destination(self) -> str:
        """Where requests go, in the words shown before anything is sent."""
        if not self.on_this_machine:
            return self.host
        match _forwards_to(self.base_url, self.model, int(time.monotonic() / RECHECK_SECONDS)):
            case None:
                return f"{self.host}, which does not answer now"
            case "":
                return f"{self.host} on this computer"
            case remote:
                return f"{remote}, off this computer, through Ollama at {self.host}"

    @property
    def lacks_key(self) -> bool:
        return self.base_url == OPENAI_URL and not self.key

    @property
    def listing(self) -> Listing | None:
        return LISTINGS.get(self.model)

    def dollars(self, input_tokens: int, output_tokens: int, *, batch: bool = False) -> float | None:
        """The cost at OpenAI's list price, or None for a model without one."""
        if self.listing is None:
            return None
        full = input_tokens * self.listing.input_price + output_tokens * self.listing.output_price
        return full / 1e6 / (2 if batch else 1)

    def without_key(self, text: str) -> str:
        """Servers echo the key, whole or starred, in their errors."""
        if len(self.key) >= SHORTEST_SECRET:
            text = text.replace(self.key, "[key]")
        return re.sub(r"\bsk-[\w-]*\*{3,}[\w-]*", "[key]", text)


@lru_cache(maxsize=8)
def _forwards_to(base_url: str, model: str, period: int) -> str | None:
    """The host that runs one of Ollama's cloud models. Empty for any other model, and None with no answer."""
    import httpx2

    try:
        address = f"{base_url.removesuffix('/v1')}/api/show"
        remote = httpx2.post(address, json={"model": model}, timeout=2, trust_env=False).json()["remote_host"]
    except httpx2.HTTPError:
        return None
    except (ValueError, LookupError, TypeError):
        return ""
    return urlsplit(str(remote)).hostname or str(remote or "")


def clean_url(url: str) -> str:
    """One spelling for each address, so that keys and stored replies can be tied to it."""
    parts = re.fullmatch(
        r"(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)(/[\w./~%-]*)?", url.strip(), re.IGNORECASE
    )
    if not parts:
        raise KcdashError("The endpoint must be a plain web address, such as http://localhost:11434/v1.")
    return parts[1].lower() + (parts[2] or "").rstrip("/").removesuffix("/chat/completions")


def configured_url(environment: Mapping[str, str] = os.environ) -> str:
    return clean_url(environment.get("OPENAI_BASE_URL") or OPENAI_URL)


def configured_key(base_url: str, environment: Mapping[str, str] = os.environ) -> str:
    """The environment's key, but only for the address that it was given for."""
    given_for = clean_url(base_url) == configured_url(environment)
    return environment.get("OPENAI_API_KEY", "").strip() if given_for else ""


class Usage(NamedTuple):
    """Tokens and money, spent or foreseen."""

    input_tokens: int
    output_tokens: int
    dollars: float | None

    def __str__(self) -> str:
        tokens = f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out"
        if self.dollars is None:
            return f"{tokens}, at a price that kcdash does not know"
        return f"{tokens}, {self.price} at OpenAI's list price"

    @property
    def price(self) -> str:
        if self.dollars is None:
            return "Unknown"
        return "under $0.01" if 0 < self.dollars < 0.01 else f"${self.dollars:,.2f}"
