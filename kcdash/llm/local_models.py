"""The language models that can run on this machine, and what each needs of it."""

import threading
from functools import cache
from typing import NamedTuple

import psutil


class KnownModel(NamedTuple):
    title: str
    gigabytes: float  # of 16-bit weights, which is also the download
    cpu_seconds: float  # for one name, on one core that has bfloat16


# The best first. docs/language-models.md says how they were chosen.
MODELS = {
    "ibm-granite/granite-3.3-2b-instruct": KnownModel("Granite 3.3 2B", 5.1, 7),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": KnownModel("SmolLM2 1.7B", 3.4, 4),
    "HuggingFaceTB/SmolLM2-135M-Instruct": KnownModel("SmolLM2 135M, too small for real use", 0.3, 0.5),
}
*USEFUL_MODELS, SMALLEST_MODEL = MODELS
WORKING_GIGABYTES = 1.5  # beside the weights
USABLE_MEMORY = 0.8  # of the machine's
FLOAT32_SLOWDOWN = 2.5
MOST_USEFUL_CORES = 6  # more wait for memory
GPU_SECONDS = 0.5  # for one name; a guess
STARTING_SECONDS = 20
# Only one thread at a time can import transformers, which replaces its own module, or load a model with it.
transformers_lock = threading.Lock()


class Hardware(NamedTuple):
    device: str  # torch's name for it
    dtype: str
    gigabytes: float  # of memory
    cores: int

    def gigabytes_for(self, weights: float) -> float:
        """The memory that a model needs, from the gigabytes of its 16-bit weights."""
        return weights * (2 if self.dtype == "float32" else 1) + WORKING_GIGABYTES

    def holds(self, weights: float) -> bool:
        return self.gigabytes_for(weights) <= USABLE_MEMORY * self.gigabytes

    def seconds_for(self, model: KnownModel, names: int) -> float:
        if self.device != "cpu":
            return STARTING_SECONDS + names * GPU_SECONDS
        slowdown = FLOAT32_SLOWDOWN if self.dtype == "float32" else 1
        return STARTING_SECONDS + names * model.cpu_seconds * slowdown / min(self.cores, MOST_USEFUL_CORES)


def processor_dtype() -> str:
    """bfloat16 is up to twice as fast on processors that are built for it, and far slower on others."""
    import torch

    is_native = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return "bfloat16" if is_native else "float32"


@cache
def hardware() -> tuple[Hardware, ...]:
    """Any GPU, then the processor. The first call takes seconds, since it imports torch."""
    import torch

    memory, cores = psutil.virtual_memory().total / 1e9, torch.get_num_threads()
    processor = Hardware("cpu", processor_dtype(), memory, cores)
    if torch.cuda.is_available():
        dtype = "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
        on_card = torch.cuda.get_device_properties(0).total_memory / 1e9
        return Hardware("cuda", dtype, on_card, cores), processor
    if torch.backends.mps.is_available():
        return Hardware("mps", "bfloat16", memory, cores), processor
    return (processor,)


def hardware_for(weights: float) -> Hardware:
    """The quickest that holds a model with these gigabytes of weights, or else the processor."""
    return next((one for one in hardware() if one.holds(weights)), hardware()[-1])


def default_model() -> str:
    """The best that this machine has the memory for."""
    fitting = (name for name in USEFUL_MODELS if any(one.holds(MODELS[name].gigabytes) for one in hardware()))
    return next(fitting, USEFUL_MODELS[-1])
